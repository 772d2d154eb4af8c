/* The one lock that guards the whole simulated device. It is recursive and held across fork. */
#ifndef SIM_LOCK_H
#define SIM_LOCK_H

int sim_lock(void);
void sim_unlock(const int *unused);

/* Holds the lock until the end of the enclosing block. */
#define SIM_LOCKED() __attribute__((cleanup(sim_unlock), unused)) const int locked = sim_lock()

#endif
