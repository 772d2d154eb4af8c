/* Named counters and injected faults. Every export of every double starts by counting itself. */
#ifndef SIM_CALLS_H
#define SIM_CALLS_H

#include <stdint.h>

struct sim_counter;

/* Counts a call of the enclosing function. Gives the status to fail with, or 0. */
#define SIM_COUNT_CALL()                                                                           \
    ({                                                                                             \
        static struct sim_counter *_Atomic cached;                                                 \
        sim_count_call(&cached, __func__);                                                         \
    })
int sim_count_call(struct sim_counter *_Atomic *cached, const char *function);

void sim_counter_add(const char *name, int64_t amount);
void sim_counters_clear(void);

/* Counts, and reports on stderr, what would be undefined behaviour on a real device. */
void sim_misuse(const char *what);

/* With DNNSIM_STUBS set, says on stderr that a function without behaviour was called. */
void sim_note_stub(const char *function);

#endif
