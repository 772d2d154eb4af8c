/* The runtime's calls on devices and versions. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "core/device.h"
#include "core/stream.h"
#include "driver/entry_points.h"
#include "runtime/runtime.h"

static cudaError_t check_device(int device)
{
    return runtime_result(sim_device_exists(device) ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    SIM_TRY(SIM_COUNT_CALL());
#ifdef SIM_RUNTIME_10
    *version = 10020;
#else
    *version = CUDART_VERSION;
#endif
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    SIM_TRY(SIM_COUNT_CALL());
    *version = CUDA_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = 0;
    ENTER_WITHOUT_CONTEXT();
    *count = sim_device()->count;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    ENTER_WITHOUT_CONTEXT();
    *device = sim_context_device();
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    ENTER_WITHOUT_CONTEXT();
    return runtime_result(sim_context_select(device));
}

cudaError_t cudaDeviceReset(void)
{
    ENTER_WITHOUT_CONTEXT();
    return runtime_result(sim_primary_reset(sim_context_device()));
}

cudaError_t cudaDeviceSynchronize(void)
{
    ENTER();
    return runtime_result(sim_context_synchronize());
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    ENTER_WITHOUT_CONTEXT();
    *value = sim_device_attribute(attribute);
    return check_device(device);
}

cudaError_t cudaDeviceGetPCIBusId(char *id, int size, int device)
{
    ENTER_WITHOUT_CONTEXT();
    snprintf(id, (size_t)size, "0000:%02x:00.0", device);
    return check_device(device);
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    ENTER_WITHOUT_CONTEXT();
    *can_access = 0;
    SIM_TRY(check_device(device));
    return check_device(peer);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    ENTER();
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -3;
    return cudaSuccess;
}

static void copy_properties(struct cudaDeviceProp *to, const struct cudaDeviceProp *from)
{
#if defined SIM_RUNTIME_10 && CUDART_VERSION >= 11000
    /* conda-forge's CUDA 10 has no headers, so its double may be built with 11's, whose
     * struct has one int more in the middle and more at the end. Only ints move. */
    size_t head = offsetof(struct cudaDeviceProp, persistingL2CacheMaxSize);
    size_t ints = offsetof(struct cudaDeviceProp, maxThreadsPerMultiProcessor);
    size_t tail = offsetof(struct cudaDeviceProp, sharedMemPerMultiprocessor);
    size_t end = offsetof(struct cudaDeviceProp, maxBlocksPerMultiProcessor);
    size_t new_tail = (head + tail - ints) & ~(size_t)7;
    memcpy(to, from, head);
    memcpy((char *)to + head, (const char *)from + ints, new_tail - head);
    memcpy((char *)to + new_tail, (const char *)from + tail, end - tail);
#else
    *to = *from;
#endif
}

static cudaError_t get_properties(struct cudaDeviceProp *result, int device)
{
    SIM_TRY(check_device(device));
    struct cudaDeviceProp properties = {
        .totalGlobalMem = sim_device()->memory,
        .major = sim_device()->cc_major,
        .minor = sim_device()->cc_minor,
        .multiProcessorCount = sim_device()->sms,
        .pciBusID = device,
        .warpSize = sim_device_attribute(cudaDevAttrWarpSize),
        .regsPerBlock = sim_device_attribute(cudaDevAttrMaxRegistersPerBlock),
        .regsPerMultiprocessor = sim_device_attribute(cudaDevAttrMaxRegistersPerMultiprocessor),
        .sharedMemPerBlock = sim_device_attribute(cudaDevAttrMaxSharedMemoryPerBlock),
        .sharedMemPerBlockOptin = sim_device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
        .sharedMemPerMultiprocessor =
            sim_device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
        .maxThreadsPerBlock = sim_device_attribute(cudaDevAttrMaxThreadsPerBlock),
        .maxThreadsPerMultiProcessor = sim_device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
        .l2CacheSize = sim_device_attribute(cudaDevAttrL2CacheSize),
        .unifiedAddressing = sim_device_attribute(cudaDevAttrUnifiedAddressing),
#if CUDART_VERSION >= 11000
        .maxBlocksPerMultiProcessor = sim_device_attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
#endif
    };
    for (int axis = 0; axis < 3; axis++) {
        properties.maxThreadsDim[axis] = sim_device_attribute(cudaDevAttrMaxBlockDimX + axis);
        properties.maxGridSize[axis] = sim_device_attribute(cudaDevAttrMaxGridDimX + axis);
    }
    snprintf(properties.name, sizeof properties.name, "%s", sim_device()->name);
    copy_properties(result, &properties);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *result, int device)
{
    ENTER_WITHOUT_CONTEXT();
    return get_properties(result, device);
}

#ifdef cudaGetDeviceProperties
/* CUDA 12's header renames the function to _v2; the plain name keeps CUDA 11's shorter struct. */
#undef cudaGetDeviceProperties
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *result, int device)
{
    ENTER_WITHOUT_CONTEXT();
    struct cudaDeviceProp properties;
    SIM_TRY(get_properties(&properties, device));
    memcpy(result, &properties, offsetof(struct cudaDeviceProp, hostRegisterSupported));
    return cudaSuccess;
}
#endif

#if CUDART_VERSION >= 12000
static cudaError_t find_entry_point(const char *name, void **function,
                                    enum cudaDriverEntryPointQueryResult *result)
{
    *function = sim_driver_entry_point(name);
    if (result)
        *result = *function ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *result)
{
    (void)flags;
    ENTER_WITHOUT_CONTEXT();
    return find_entry_point(name, function, result);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result)
{
    (void)version, (void)flags;
    ENTER_WITHOUT_CONTEXT();
    return find_entry_point(name, function, result);
}
#endif
