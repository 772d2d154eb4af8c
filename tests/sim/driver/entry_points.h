/* Looks up the driver's functions by name, for cuGetProcAddress and the runtime's like of it. */
#ifndef SIM_ENTRY_POINTS_H
#define SIM_ENTRY_POINTS_H

/* `name` has no version suffix. Gives NULL when there is no such function. */
void *sim_driver_entry_point(const char *name);

#endif
