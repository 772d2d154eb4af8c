/* The start of a process, its forks and its end. */
#ifndef SHIM_LIFECYCLE_H
#define SHIM_LIFECYCLE_H

#include <stdint.h>

/* Sets the shim up, once. Libraries' constructors can call cuDNN before the shim's has run. */
void lifecycle_begin(void);

/* Before _exit or exec: writes out what is counted. Safe in a signal handler. */
void lifecycle_leaving(void);

/* The same at an ordinary exit. */
void lifecycle_exiting(void);

uint64_t lifecycle_age_ns(void);

#endif
