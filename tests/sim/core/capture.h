/* Stream capture: the graphs that it builds, and the calls that break it. */
#ifndef SIM_CAPTURE_H
#define SIM_CAPTURE_H

#include "core/stream.h"

/* Stands for both a graph and its executable form. */
struct sim_graph {
    struct sim_object object;
    size_t nodes;
    uint64_t duration_ns;
};

CUresult sim_capture_begin(CUstream stream, CUstreamCaptureMode mode);
CUresult sim_capture_end(CUstream stream, struct sim_graph **graph);

struct sim_capture_state {
    CUstreamCaptureStatus status;
    uint64_t id;
    struct sim_graph *graph;
};
CUresult sim_capture_state(CUstream stream, struct sim_capture_state *state);
CUresult sim_capture_exchange_mode(CUstreamCaptureMode *mode);

/* The rest is for core/, which holds the lock and passes resolved streams. */

bool sim_capture_is_active(uint64_t id);
/* Gives false when the stream is not capturing. */
bool sim_capture_add_node(CUstream stream, uint64_t ns);
/* Fails on a broken capture, and on the default stream while a blocking stream captures. */
CUresult sim_capture_check_work(CUstream stream);
/* Breaks the capture with this id and fails, if it is still going on. */
CUresult sim_capture_forbid(uint64_t id);
/* For queries, waits and allocation: breaks every capture that the thread's mode exposes. */
CUresult sim_capture_check_unsafe_call(void);

#endif
