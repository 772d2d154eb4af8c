/* Starts LTTng in this process, at its first cuDNN call, and writes events through it. */
#ifndef SHIM_TRACER_H
#define SHIM_TRACER_H

#include "base/util.h"
#include "events.h"

/* Null until the tracer has started. Wrappers run only after that. */
HIDDEN extern struct provider *_Atomic provider;

extern uint32_t recording_id;

/* Unless it has started. `on_exit` is called while events can still be written. */
bool tracer_start(void (*on_exit)(void));

/* It has failed to start, and is not to be tried again. */
bool tracer_is_unavailable(void);

/* False in a child that shares this memory or has skipped the fork handlers, as after vfork. */
bool tracer_owns_process(void);

/* For the fork handlers. */
void tracer_wait_for_start(void);
void tracer_before_fork(void);
void tracer_after_fork(bool in_child);

static inline bool probe_is_enabled(const struct probe *probe)
{
    return __atomic_load_n(probe->enabled, __ATOMIC_RELAXED);
}

static inline bool tracer_wants(enum event event)
{
    return probe_is_enabled(&PEEK(provider)->events[event]);
}

/* Writes an event, unless LTTng has stopped taking them. */
void tracer_write(const struct probe *probe, const void *data);

/* `data` is the struct for that event; its stamp is filled in here. */
void tracer_emit(enum event event, void *data);

#define EMIT(name, ...) tracer_emit(EVENT_##name, &(struct name##_event){__VA_ARGS__})

#endif
