#include "core/capture.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/lock.h"

struct capture {
    uint64_t id;
    CUstream origin;
    CUstreamCaptureMode mode;
    pthread_t thread;
    bool broken;
    struct sim_graph *graph;
    struct capture *next;
};

static struct capture *captures;
static uint64_t last_id;
static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static struct capture *capture_with_id(uint64_t id)
{
    struct capture *capture = captures;
    while (capture && capture->id != id)
        capture = capture->next;
    return capture;
}

/* The default stream waits for every blocking stream, which a graph cannot express. */
static struct capture *capture_blocking(CUstream stream)
{
    if (stream != stream->context->default_stream)
        return NULL;
    for (struct capture *capture = captures; capture; capture = capture->next) {
        if (capture->origin->context_id == stream->context_id &&
            !(capture->origin->flags & CU_STREAM_NON_BLOCKING))
            return capture;
    }
    return NULL;
}

CUresult sim_capture_begin(CUstream stream, CUstreamCaptureMode mode)
{
    SIM_LOCKED();
    SIM_TRY(sim_stream_resolve(&stream));
    if (stream == stream->context->default_stream)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (capture_with_id(stream->capture_id))
        return CUDA_ERROR_ILLEGAL_STATE;

    struct capture *capture = sim_reallocate(NULL, sizeof *capture);
    *capture = (struct capture){
        .id = ++last_id,
        .origin = stream,
        .mode = mode,
        .thread = pthread_self(),
        .graph = sim_object_new(SIM_GRAPH, sizeof(struct sim_graph)),
        .next = captures,
    };
    captures = capture;
    stream->capture_id = capture->id;
    return CUDA_SUCCESS;
}

CUresult sim_capture_end(CUstream stream, struct sim_graph **graph)
{
    SIM_LOCKED();
    SIM_TRY(sim_stream_resolve(&stream));
    struct capture **link = &captures;
    while (*link && (*link)->origin != stream)
        link = &(*link)->next;
    struct capture *capture = *link;
    if (!capture)
        return CUDA_ERROR_ILLEGAL_STATE;

    *link = capture->next;
    *graph = capture->broken ? NULL : capture->graph;
    if (capture->broken)
        sim_object_free(capture->graph);
    free(capture);
    return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult sim_capture_state(CUstream stream, struct sim_capture_state *state)
{
    SIM_LOCKED();
    *state = (struct sim_capture_state){.status = CU_STREAM_CAPTURE_STATUS_NONE};
    SIM_TRY(sim_stream_resolve(&stream));
    if (capture_blocking(stream))
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    const struct capture *capture = capture_with_id(stream->capture_id);
    if (capture) {
        state->status = capture->broken ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                        : CU_STREAM_CAPTURE_STATUS_ACTIVE;
        state->id = capture->id;
        state->graph = capture->graph;
    }
    return CUDA_SUCCESS;
}

CUresult sim_capture_exchange_mode(CUstreamCaptureMode *mode)
{
    if (!mode || *mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

bool sim_capture_is_active(uint64_t id)
{
    return capture_with_id(id) != NULL;
}

bool sim_capture_add_node(CUstream stream, uint64_t ns)
{
    struct capture *capture = capture_with_id(stream->capture_id);
    if (capture) {
        capture->graph->nodes++;
        capture->graph->duration_ns += ns;
    }
    return capture != NULL;
}

CUresult sim_capture_check_work(CUstream stream)
{
    struct capture *capture = capture_blocking(stream);
    if (capture) {
        capture->broken = true;
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    }
    capture = capture_with_id(stream->capture_id);
    return capture && capture->broken ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult sim_capture_forbid(uint64_t id)
{
    struct capture *capture = capture_with_id(id);
    if (!capture)
        return CUDA_SUCCESS;
    capture->broken = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult sim_capture_check_unsafe_call(void)
{
    CUresult result = CUDA_SUCCESS;
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return result;
    for (struct capture *capture = captures; capture; capture = capture->next) {
        bool exposed = pthread_equal(capture->thread, pthread_self())
                           ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                           : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                 thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
        if (exposed)
            result = sim_capture_forbid(capture->id);
    }
    return result;
}
