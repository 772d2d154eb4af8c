/* The runtime's calls on streams and events. */
#include "core/stream.h"
#include "core/event.h"
#include "runtime/runtime.h"

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    ENTER();
    return runtime_result(sim_stream_create(stream, 0));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    ENTER();
    return runtime_result(sim_stream_create(stream, flags));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    (void)priority;
    ENTER();
    return runtime_result(sim_stream_create(stream, flags));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    ENTER();
    return runtime_result(sim_stream_destroy(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    ENTER();
    return runtime_result(sim_stream_query(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    ENTER();
    return runtime_result(sim_stream_synchronize(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    (void)flags;
    ENTER();
    return runtime_result(sim_stream_wait_event(stream, event));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    ENTER();
    return runtime_result(sim_event_create(event, 0));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    ENTER();
    return runtime_result(sim_event_create(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    ENTER();
    return runtime_result(sim_event_destroy(event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    ENTER();
    return runtime_result(sim_event_record(event, stream));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    (void)flags;
    ENTER();
    return runtime_result(sim_event_record(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    ENTER();
    return runtime_result(sim_event_query(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    ENTER();
    return runtime_result(sim_event_synchronize(event));
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    ENTER();
    return runtime_result(sim_event_elapsed(ms, start, end));
}
