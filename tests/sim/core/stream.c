#include "core/stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/calls.h"
#include "core/capture.h"
#include "core/device.h"
#include "core/lock.h"
#include "dnnsim.h"

enum {
    MAX_HELD = 256
};

static CUstream held[MAX_HELD];
static uint64_t last_hold_id;
static _Thread_local CUstream per_thread_streams[SIM_MAX_DEVICES];
static _Thread_local bool has_next_duration;
static _Thread_local uint64_t next_duration;

CUstream sim_stream_new(CUcontext context, unsigned flags)
{
    CUstream stream = sim_object_new(SIM_STREAM, sizeof *stream);
    stream->context = context;
    stream->context_id = context->id;
    stream->flags = flags;
    return stream;
}

CUresult sim_stream_create(CUstream *stream, unsigned flags)
{
    SIM_LOCKED();
    CUcontext context;
    SIM_TRY(sim_context_require(&context));
    *stream = sim_stream_new(context, flags);
    return CUDA_SUCCESS;
}

static bool is_default(CUstream stream)
{
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

CUresult sim_stream_resolve(CUstream *stream)
{
    SIM_LOCKED();
    if (!is_default(*stream)) {
        if (sim_object_as(*stream, SIM_STREAM) && (*stream)->context_id == (*stream)->context->id)
            return CUDA_SUCCESS;
        sim_misuse("use of a destroyed stream");
        return CUDA_ERROR_INVALID_HANDLE;
    }

    CUcontext context;
    SIM_TRY(sim_context_require(&context));
    if (*stream != CU_STREAM_PER_THREAD) {
        *stream = context->default_stream;
        return CUDA_SUCCESS;
    }
    CUstream *own = &per_thread_streams[context->device];
    if (!*own || (*own)->context_id != context->id)
        *own = sim_stream_new(context, 0);
    *stream = *own;
    return CUDA_SUCCESS;
}

CUresult sim_stream_resolve_for_work(CUstream *stream)
{
    SIM_TRY(sim_stream_resolve(stream));
    return sim_capture_check_work(*stream);
}

static void hold(CUstream stream)
{
    if (stream->hold_id)
        return;
    for (int i = 0; i < MAX_HELD; i++) {
        if (!held[i]) {
            held[i] = stream;
            stream->hold_id = ++last_hold_id;
            return;
        }
    }
    fputs("dnnsim: too many held streams\n", stderr);
    abort();
}

static void release(CUstream stream)
{
    for (int i = 0; stream->hold_id && i < MAX_HELD; i++) {
        if (held[i] == stream) {
            held[i] = NULL;
            stream->hold_id = 0;
        }
    }
}

CUresult sim_stream_destroy(CUstream stream)
{
    SIM_LOCKED();
    if (is_default(stream))
        return CUDA_ERROR_INVALID_HANDLE;
    SIM_TRY(sim_stream_resolve(&stream));
    release(stream);
    sim_object_free(stream);
    return CUDA_SUCCESS;
}

CUresult sim_stream_run(CUstream stream, uint64_t ns)
{
    SIM_LOCKED();
    SIM_TRY(sim_stream_resolve_for_work(&stream));
    if (!sim_capture_add_node(stream, ns))
        stream->clock_ns += ns;
    return CUDA_SUCCESS;
}

CUresult sim_stream_stall(CUstream stream)
{
    SIM_LOCKED();
    SIM_TRY(sim_stream_resolve_for_work(&stream));
    hold(stream);
    stream->stalled = true;
    return CUDA_SUCCESS;
}

bool sim_stream_holds(CUstream stream, uint64_t hold_id)
{
    return hold_id && stream->hold_id == hold_id;
}

void sim_stream_wait(CUstream stream)
{
    if (stream->stalled) {
        /* Callers hold the lock exactly once; other threads must be able to go on. */
        sim_unlock(NULL);
        for (;;)
            pause();
    }
    release(stream);
}

CUresult sim_stream_query(CUstream stream)
{
    SIM_LOCKED();
    SIM_TRY(sim_stream_resolve_for_work(&stream));
    SIM_TRY(sim_capture_forbid(stream->capture_id));
    return stream->hold_id ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult sim_stream_synchronize(CUstream stream)
{
    SIM_LOCKED();
    sim_counter_add("synchronisations", 1);
    SIM_TRY(sim_stream_resolve_for_work(&stream));
    SIM_TRY(sim_capture_forbid(stream->capture_id));
    SIM_TRY(sim_capture_check_unsafe_call());
    sim_stream_wait(stream);
    return CUDA_SUCCESS;
}

CUresult sim_context_synchronize(void)
{
    SIM_LOCKED();
    CUcontext context;
    sim_counter_add("synchronisations", 1);
    SIM_TRY(sim_context_require(&context));
    SIM_TRY(sim_capture_check_unsafe_call());
    for (int i = 0; i < MAX_HELD; i++) {
        if (held[i] && held[i]->context_id == context->id)
            sim_stream_wait(held[i]);
    }
    return CUDA_SUCCESS;
}

static CUstream stream_for_control(CUstream stream)
{
    if ((is_default(stream) && sim_context_ensure()) || sim_stream_resolve(&stream)) {
        fputs("dnnsim: cannot hold or release a stream that does not exist\n", stderr);
        abort();
    }
    return stream;
}

void dnnsim_hold(void *stream)
{
    SIM_LOCKED();
    hold(stream_for_control(stream));
}

void dnnsim_release(void *stream)
{
    SIM_LOCKED();
    release(stream_for_control(stream));
}

void dnnsim_next_duration(uint64_t ns)
{
    has_next_duration = true;
    next_duration = ns;
}

uint64_t sim_take_next_duration(uint64_t fallback)
{
    uint64_t ns = has_next_duration ? next_duration : fallback;
    has_next_duration = false;
    return ns;
}
