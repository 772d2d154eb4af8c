/* The driver's initialisation, each device's primary context and each thread's context stack.
 * Like the rest of core/, it answers with CUresult, whose values the runtime shares. */
#ifndef SIM_CONTEXT_H
#define SIM_CONTEXT_H

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns from the enclosing function unless `call` gives 0. */
#define SIM_TRY(call)                                                                              \
    do {                                                                                           \
        int failure = (call);                                                                      \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

/* A CUcontext. The pointer outlives a reset; the id does not. */
struct CUctx_st {
    int device;
    uint64_t id; /* 0 while it is down */
    int retains;
    int64_t live_events;
    CUstream default_stream;
};

CUresult sim_driver_init(void);
/* Fails before sim_driver_init, and in a forked child, where it also counts a misuse. */
CUresult sim_driver_check(const char *function);
void sim_driver_forked(void);
bool sim_driver_lost_to_fork(void);

CUresult sim_primary_retain(int device, CUcontext *context);
CUresult sim_primary_release(int device);
CUresult sim_primary_reset(int device);
bool sim_primary_is_up(int device);

/* May be NULL, or a context that is down. */
CUcontext sim_context_current(void);
/* Fails unless the thread has a current context and it is up. */
CUresult sim_context_require(CUcontext *context);
CUresult sim_context_id(CUcontext context, uint64_t *id);
void sim_context_set(CUcontext context);
CUresult sim_context_push(CUcontext context);
CUresult sim_context_pop(CUcontext *context);

/* What the runtime does: brings up a device's primary context and makes it current. */
CUresult sim_context_select(int device);
/* The same for the thread's current device, which is device 0 at first. */
CUresult sim_context_ensure(void);
int sim_context_device(void);

#endif
