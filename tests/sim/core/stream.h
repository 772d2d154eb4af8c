/* Streams. Each has a virtual clock that work advances; work completes at once unless the stream
 * is held or stalled. */
#ifndef SIM_STREAM_H
#define SIM_STREAM_H

#include "core/context.h"
#include "core/object.h"

struct CUstream_st {
    struct sim_object object;
    CUcontext context;
    uint64_t context_id;
    unsigned flags;
    uint64_t clock_ns;
    uint64_t hold_id;    /* 0 unless held */
    bool stalled;        /* held for good */
    uint64_t capture_id; /* the capture that it last joined, which may be over */
};

CUstream sim_stream_new(CUcontext context, unsigned flags);
CUresult sim_stream_create(CUstream *stream, unsigned flags);
CUresult sim_stream_destroy(CUstream stream);

/* Replaces a default stream's constant by the stream, and checks any other handle. */
CUresult sim_stream_resolve(CUstream *stream);
/* The same before work is put on it, which a capture may forbid. */
CUresult sim_stream_resolve_for_work(CUstream *stream);

/* Runs work of this duration, or adds it to the graph being captured. */
CUresult sim_stream_run(CUstream stream, uint64_t ns);
/* Runs work that never finishes. */
CUresult sim_stream_stall(CUstream stream);

/* Whether what was enqueued under this hold is still pending. */
bool sim_stream_holds(CUstream stream, uint64_t hold_id);
/* Waits for a resolved stream: lifts its hold, or blocks for good if it is stalled. */
void sim_stream_wait(CUstream stream);

CUresult sim_stream_query(CUstream stream);
CUresult sim_stream_synchronize(CUstream stream);
CUresult sim_context_synchronize(void);

/* Gives the duration set by dnnsim_next_duration, once, and otherwise `fallback`. */
uint64_t sim_take_next_duration(uint64_t fallback);

#endif
