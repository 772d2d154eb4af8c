/* The runtime's calls on memory. */
#include "core/memory.h"
#include "core/device.h"
#include "runtime/runtime.h"

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
    ENTER();
    *available = sim_memory_available(sim_context_device());
    *total = sim_device()->memory;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    ENTER();
    return runtime_result(sim_memory_allocate(pointer, size, sim_context_device()));
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    ENTER();
    return runtime_result(sim_memory_allocate(pointer, size, SIM_PINNED_HOST));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    (void)flags;
    ENTER();
    return runtime_result(sim_memory_allocate(pointer, size, SIM_PINNED_HOST));
}

cudaError_t cudaFree(void *pointer)
{
    ENTER();
    return runtime_result(sim_memory_free(pointer));
}

cudaError_t cudaFreeHost(void *pointer)
{
    ENTER();
    return runtime_result(sim_memory_free(pointer));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    ENTER();
    struct sim_allocation allocation = {.device = SIM_PINNED_HOST};
    bool known = sim_memory_find(pointer, &allocation);
    bool on_host = allocation.device == SIM_PINNED_HOST;
    attributes->type = on_host ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    if (!known)
        attributes->type = cudaMemoryTypeUnregistered;
    attributes->device = on_host ? 0 : allocation.device;
    attributes->devicePointer = known ? (void *)pointer : NULL;
    attributes->hostPointer = on_host ? (void *)pointer : NULL;
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    (void)kind;
    ENTER();
    return runtime_result(sim_memory_copy(to, from, size, NULL));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)kind;
    ENTER();
    return runtime_result(sim_memory_copy(to, from, size, stream));
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    ENTER();
    unsigned char byte = value;
    return runtime_result(sim_memory_fill(to, &byte, 1, size, NULL));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    ENTER();
    unsigned char byte = value;
    return runtime_result(sim_memory_fill(to, &byte, 1, size, stream));
}
