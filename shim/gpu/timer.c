#include "gpu/timer.h"

#include <stdlib.h>

#include "gpu/driver.h"
#include "trace/tracer.h"

struct interval {
    void *start, *stop;
    uint64_t id;
    struct interval *next;
};

static bool read_context(void **context, unsigned long long *id)
{
    *id = 0;
    return driver.cuCtxGetCurrent(context) == DRIVER_SUCCESS && *context &&
           (!driver.cuCtxGetId || driver.cuCtxGetId(*context, id) == DRIVER_SUCCESS);
}

void timer_open(struct timer *timer)
{
    pthread_mutex_lock(&timer->lock);
    if (!read_context(&timer->context, &timer->context_id))
        timer->context = NULL;
    pthread_mutex_unlock(&timer->lock);
}

/* Drivers before CUDA 12 have no context ids, and can only say whether the current one works. */
static bool context_is_alive(const struct timer *timer)
{
    unsigned long long id;
    if (timer->context && driver.cuCtxGetId)
        return driver.cuCtxGetId(timer->context, &id) == DRIVER_SUCCESS && id == timer->context_id;
    void *current;
    int device;
    return read_context(&current, &id) && current == timer->context &&
           driver.cuCtxGetDevice(&device) == DRIVER_SUCCESS;
}

static void push_spare(struct timer *timer, struct interval *interval)
{
    interval->next = timer->spare;
    timer->spare = interval;
}

static void push_pending(struct timer *timer, struct interval *interval)
{
    interval->next = NULL;
    *(timer->oldest ? &timer->newest->next : &timer->oldest) = interval;
    timer->newest = interval;
}

static struct interval *pop(struct interval **list)
{
    struct interval *interval = *list;
    if (interval)
        *list = interval->next;
    return interval;
}

/* Events die with their context, and must not be passed to the driver after that. */
static void discard_all(struct timer *timer, bool context_alive)
{
    for (struct interval *interval; (interval = pop(&timer->oldest));) {
        EMIT(gpu_time, .id = interval->id, .gpu_ns = VALUE_UNKNOWN);
        push_spare(timer, interval);
    }
    for (struct interval *interval; (interval = pop(&timer->spare));) {
        if (context_alive) {
            driver.cuEventDestroy(interval->start);
            driver.cuEventDestroy(interval->stop);
        }
        free(interval);
        timer->intervals--;
    }
}

static struct interval *interval_new(void)
{
    struct interval *interval = malloc(sizeof *interval);
    if (interval && driver.cuEventCreate(&interval->start, 0) == DRIVER_SUCCESS) {
        if (driver.cuEventCreate(&interval->stop, 0) == DRIVER_SUCCESS)
            return interval;
        driver.cuEventDestroy(interval->start);
    }
    free(interval);
    return NULL;
}

static enum trace_timing take_interval(struct timer *timer, void *context, unsigned long long id,
                                       struct interval **interval)
{
    if (timer->context && timer->context != context)
        return TIMING_NO_DEVICE;
    if (timer->context_id != id)
        discard_all(timer, false);
    timer->context = context;
    timer->context_id = id;

    *interval = pop(&timer->spare);
    if (*interval)
        return TIMING_PENDING;
    if (timer->intervals == TIMER_MAX_INTERVALS)
        return TIMING_BACKLOG;
    *interval = interval_new();
    timer->intervals += *interval != NULL;
    return *interval ? TIMING_PENDING : TIMING_DRIVER_ERROR;
}

/* An event recorded on a capturing stream would become part of the program's graph. */
static enum trace_timing check_stream(cudaStream_t stream)
{
    int capture = 0;
    int result = driver.cuStreamIsCapturing ? driver.cuStreamIsCapturing(stream, &capture) : 0;
    if (result == DRIVER_SUCCESS)
        return capture ? TIMING_CAPTURED : TIMING_PENDING;
    return result == DRIVER_CAPTURE_IMPLICIT ? TIMING_CAPTURED : TIMING_DRIVER_ERROR;
}

enum trace_timing timer_start(struct timer *timer, cudaStream_t stream, struct interval **interval)
{
    void *context;
    unsigned long long id;
    if (!read_context(&context, &id))
        return TIMING_NO_DEVICE;
    enum trace_timing timing = check_stream(stream);
    if (timing != TIMING_PENDING)
        return timing;

    pthread_mutex_lock(&timer->lock);
    timing = take_interval(timer, context, id, interval);
    pthread_mutex_unlock(&timer->lock);
    if (timing != TIMING_PENDING ||
        driver.cuEventRecord((*interval)->start, stream) == DRIVER_SUCCESS)
        return timing;
    timer_submit(timer, *interval, 0, false);
    *interval = NULL;
    return TIMING_DRIVER_ERROR;
}

enum trace_timing timer_stop(struct interval *interval, cudaStream_t stream)
{
    return driver.cuEventRecord(interval->stop, stream) ? TIMING_DRIVER_ERROR : TIMING_PENDING;
}

/* Unfinished work goes to the back of the queue, so that one stalled stream holds up no other. */
static bool collect_oldest(struct timer *timer)
{
    struct interval *interval = pop(&timer->oldest);
    float ms;
    int result = driver.cuEventElapsedTime(&ms, interval->start, interval->stop);
    if (result == DRIVER_NOT_READY) {
        push_pending(timer, interval);
        return false;
    }
    bool valid = result == DRIVER_SUCCESS && ms >= 0;
    EMIT(gpu_time, .id = interval->id, .gpu_ns = valid ? (int64_t)(ms * 1e6 + 0.5) : VALUE_UNKNOWN);
    push_spare(timer, interval);
    return true;
}

/* Asking about an event would break any thread's capture in global mode, unless this one relaxes.
 */
static void collect(struct timer *timer, bool thorough)
{
    int mode = DRIVER_CAPTURE_MODE_RELAXED;
    int (*exchange_mode)(int *) = driver.cuThreadExchangeStreamCaptureMode;
    if (!timer->oldest || (exchange_mode && exchange_mode(&mode) != DRIVER_SUCCESS))
        return;
    for (const struct interval *last = timer->newest, *asked = NULL; asked != last;) {
        asked = timer->oldest;
        if (!collect_oldest(timer) && !thorough)
            break;
    }
    if (exchange_mode)
        exchange_mode(&mode);
}

void timer_submit(struct timer *timer, struct interval *interval, uint64_t id, bool wanted)
{
    pthread_mutex_lock(&timer->lock);
    interval->id = id;
    (wanted ? push_pending : push_spare)(timer, interval);
    collect(timer, false);
    pthread_mutex_unlock(&timer->lock);
}

void timer_collect(struct timer *timer)
{
    pthread_mutex_lock(&timer->lock);
    collect(timer, false);
    pthread_mutex_unlock(&timer->lock);
}

void timer_close(struct timer *timer)
{
    pthread_mutex_lock(&timer->lock);
    bool alive = timer->intervals && context_is_alive(timer);
    if (alive)
        collect(timer, true);
    discard_all(timer, alive);
    timer->context = NULL;
    pthread_mutex_unlock(&timer->lock);
}

void timer_collect_at_exit(struct timer *timer)
{
    if (pthread_mutex_trylock(&timer->lock) != 0)
        return;
    if (timer->oldest && driver.cuCtxGetId && context_is_alive(timer))
        collect(timer, true);
    pthread_mutex_unlock(&timer->lock);
}
