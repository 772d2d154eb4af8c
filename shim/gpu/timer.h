/*
 * GPU times from pairs of CUDA events around an operation, collected later without waiting. Each
 * cuDNN handle has a timer: its events are of the handle's context, which is alive while the handle
 * is in use, and threads with a handle each share nothing.
 */
#ifndef SHIM_TIMER_H
#define SHIM_TIMER_H

#include <pthread.h>
#include <stdbool.h>

#include "common/trace.h"
#include "dnn_types.h"

/* Four times the depth of the driver's launch queue, at which the program itself blocks. */
#define TIMER_MAX_INTERVALS 4096

struct interval;

struct timer {
    pthread_mutex_t lock;
    void *context;
    unsigned long long context_id; /* tells a context from its successor after a device reset */
    struct interval *spare;
    struct interval *oldest, *newest; /* pending */
    unsigned intervals;
};

/* Binds an unused timer to the current context. */
void timer_open(struct timer *timer);

/* Records the first event. `*interval` is set if the result is TIMING_PENDING. */
enum trace_timing timer_start(struct timer *timer, cudaStream_t stream, struct interval **interval);
enum trace_timing timer_stop(struct interval *interval, cudaStream_t stream);

/* Takes the interval back, to be collected under `id` if it is `wanted`, and collects. */
void timer_submit(struct timer *timer, struct interval *interval, uint64_t id, bool wanted);

/* Writes the times of work that has finished. The timer's context must be known to be alive. */
void timer_collect(struct timer *timer);

/* Writes what has finished, gives up the rest, and frees the events. Safe if the context is gone.
 */
void timer_close(struct timer *timer);

/* Writes what has finished, if the context is certainly alive and nobody is using the timer. */
void timer_collect_at_exit(struct timer *timer);

#endif
