#include "core/errors.h"

#define ERROR(code, runtime_name, text)                                                            \
    {                                                                                              \
        code, #code, #runtime_name, text                                                           \
    }

static const struct sim_error errors[] = {
    ERROR(CUDA_SUCCESS, cudaSuccess, "no error"),
    ERROR(CUDA_ERROR_INVALID_VALUE, cudaErrorInvalidValue, "invalid argument"),
    ERROR(CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation, "out of memory"),
    ERROR(CUDA_ERROR_NOT_INITIALIZED, cudaErrorInitializationError, "not initialised"),
    ERROR(CUDA_ERROR_DEINITIALIZED, cudaErrorCudartUnloading, "shutting down"),
    ERROR(CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice, "no device"),
    ERROR(CUDA_ERROR_INVALID_DEVICE, cudaErrorInvalidDevice, "no such device"),
    ERROR(CUDA_ERROR_INVALID_CONTEXT, cudaErrorDeviceUninitialized, "no context"),
    ERROR(CUDA_ERROR_INVALID_HANDLE, cudaErrorInvalidResourceHandle, "invalid handle"),
    ERROR(CUDA_ERROR_ILLEGAL_STATE, cudaErrorIllegalState, "not allowed in this state"),
    ERROR(CUDA_ERROR_NOT_FOUND, cudaErrorSymbolNotFound, "no such symbol"),
    ERROR(CUDA_ERROR_NOT_READY, cudaErrorNotReady, "not ready"),
    ERROR(CUDA_ERROR_CONTEXT_IS_DESTROYED, cudaErrorContextIsDestroyed, "context destroyed"),
    ERROR(CUDA_ERROR_NOT_SUPPORTED, cudaErrorNotSupported, "not supported"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, cudaErrorStreamCaptureUnsupported,
          "not allowed during a capture"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cudaErrorStreamCaptureInvalidated,
          "an earlier call broke the capture"),
    ERROR(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, cudaErrorStreamCaptureImplicit,
          "the default stream would depend on a capturing stream"),
    ERROR(CUDA_ERROR_CAPTURED_EVENT, cudaErrorCapturedEvent, "the event is part of a graph"),
    ERROR(CUDA_ERROR_UNKNOWN, cudaErrorUnknown, "unknown error"),
};

const struct sim_error *sim_error(int code)
{
    const struct sim_error *error = errors;
    while ((int)error->code != code && error->code != CUDA_ERROR_UNKNOWN)
        error++;
    return error;
}
