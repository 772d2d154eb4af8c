#include "cudnn/handle.h"

#include <stdio.h>
#include <string.h>

#include "cudnn/operation.h"

#define STATUS(name)                                                                               \
    {                                                                                              \
        CUDNN_STATUS_##name, "CUDNN_STATUS_" #name                                                 \
    }

static const struct {
    cudnnStatus_t status;
    const char *name;
} statuses[] = {
    STATUS(SUCCESS),       STATUS(NOT_INITIALIZED),  STATUS(ALLOC_FAILED),
    STATUS(BAD_PARAM),     STATUS(INTERNAL_ERROR),   STATUS(INVALID_VALUE),
    STATUS(ARCH_MISMATCH), STATUS(EXECUTION_FAILED), STATUS(NOT_SUPPORTED),
};
enum {
    STATUS_COUNT = sizeof statuses / sizeof *statuses
};

static _Thread_local char last_error[256];

int status_from_name(const char *name)
{
    for (int i = 0; i < STATUS_COUNT; i++) {
        if (strcmp(statuses[i].name + strlen("CUDNN_STATUS_"), name) == 0)
            return statuses[i].status;
    }
    return -1;
}

static const char *status_name(cudnnStatus_t status)
{
    for (int i = 0; i < STATUS_COUNT; i++) {
        if (statuses[i].status == status)
            return statuses[i].name;
    }
    return "CUDNN_UNKNOWN_STATUS";
}

cudnnStatus_t refuse(cudnnStatus_t status, const char *reason)
{
    snprintf(last_error, sizeof last_error, "%s; expected: %s", status_name(status), reason);
    return status;
}

cudnnStatus_t enter(int fault, const char *function)
{
    return fault ? (cudnnStatus_t)fault : operation_script_call(function);
}

cudnnStatus_t destroy(void *descriptor, enum sim_type type)
{
    if (!descriptor)
        return CUDNN_STATUS_SUCCESS;
    REQUIRE_LIVE(descriptor, type);
    sim_object_free(descriptor);
    return CUDNN_STATUS_SUCCESS;
}

size_t cudnnGetVersion(void)
{
    SIM_COUNT_CALL();
    return CUDNN_VERSION;
}

size_t cudnnGetCudartVersion(void)
{
    SIM_COUNT_CALL();
    return CUDA_VERSION;
}

#if CUDNN_VERSION >= 8600
size_t cudnnGetMaxDeviceVersion(void)
{
    SIM_COUNT_CALL();
    return CUDNN_MAX_DEVICE_VERSION;
}
#endif

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int *value)
{
    ENTER();
    static const int parts[] = {CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL};
    REQUIRE(value && type <= PATCH_LEVEL);
    *value = parts[type];
    return CUDNN_STATUS_SUCCESS;
}

const char *cudnnGetErrorString(cudnnStatus_t status)
{
    SIM_COUNT_CALL();
    return status_name(status);
}

#if CUDNN_MAJOR >= 9
void cudnnGetLastErrorString(char *message, size_t size)
{
    SIM_COUNT_CALL();
    if (message)
        snprintf(message, size, "%s", last_error);
    last_error[0] = '\0';
}
#endif

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
    ENTER();
    REFUSE_UNLESS(sim_context_ensure() == CUDA_SUCCESS, CUDNN_STATUS_NOT_INITIALIZED);
    return CREATE(handle, SIM_HANDLE, sizeof **handle);
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle)
{
    ENTER();
    return destroy(handle, SIM_HANDLE);
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream)
{
    ENTER();
    REQUIRE_LIVE(handle, SIM_HANDLE);
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t *stream)
{
    ENTER();
    REQUIRE_LIVE(handle, SIM_HANDLE);
    GIVE(stream, handle->stream);
    return CUDNN_STATUS_SUCCESS;
}
