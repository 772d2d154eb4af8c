#include "core/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "core/capture.h"
#include "core/device.h"
#include "core/lock.h"

static struct sim_allocation *allocations;
static size_t allocation_count;

size_t sim_memory_available(int device)
{
    SIM_LOCKED();
    size_t available = sim_device()->memory;
    for (size_t i = 0; i < allocation_count; i++) {
        if (allocations[i].device == device)
            available -= allocations[i].size;
    }
    return available;
}

CUresult sim_memory_allocate(void **pointer, size_t size, int device)
{
    SIM_LOCKED();
    SIM_TRY(sim_capture_check_unsafe_call());
    *pointer = NULL;
    if (size == 0)
        return CUDA_SUCCESS;
    if (size > sim_memory_available(device))
        return CUDA_ERROR_OUT_OF_MEMORY;
    char *base = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    allocations = sim_reallocate(allocations, (allocation_count + 1) * sizeof *allocations);
    allocations[allocation_count++] = (struct sim_allocation){base, size, device};
    *pointer = base;
    return CUDA_SUCCESS;
}

static void free_at(size_t index)
{
    munmap(allocations[index].base, allocations[index].size);
    allocations[index] = allocations[--allocation_count];
}

CUresult sim_memory_free(void *pointer)
{
    SIM_LOCKED();
    if (!pointer)
        return CUDA_SUCCESS;
    SIM_TRY(sim_capture_check_unsafe_call());
    for (size_t i = 0; i < allocation_count; i++) {
        if (allocations[i].base == pointer) {
            free_at(i);
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

void sim_memory_free_device(int device)
{
    SIM_LOCKED();
    for (size_t i = allocation_count; i-- > 0;) {
        if (allocations[i].device == device)
            free_at(i);
    }
}

bool sim_memory_find(const void *pointer, struct sim_allocation *found)
{
    SIM_LOCKED();
    for (size_t i = 0; i < allocation_count; i++) {
        if ((uintptr_t)pointer - (uintptr_t)allocations[i].base < allocations[i].size) {
            *found = allocations[i];
            return true;
        }
    }
    return false;
}

static size_t room_after(const void *pointer, size_t if_unknown)
{
    struct sim_allocation allocation;
    if (!sim_memory_find(pointer, &allocation))
        return if_unknown;
    return allocation.size - (size_t)((const char *)pointer - allocation.base);
}

CUresult sim_memory_copy(void *to, const void *from, size_t size, CUstream stream)
{
    if (size == 0)
        return CUDA_SUCCESS;
    if (!to || !from || room_after(to, size) < size || room_after(from, size) < size)
        return CUDA_ERROR_INVALID_VALUE;
    SIM_TRY(sim_stream_run(stream, 0));
    memmove(to, from, size);
    return CUDA_SUCCESS;
}

bool sim_memory_write(void *to, const void *element, size_t element_size, size_t count)
{
    if (count == 0)
        return true;
    if (!to || room_after(to, 0) / element_size < count)
        return false;
    size_t size = element_size * count;
    memcpy(to, element, element_size);
    for (size_t done = element_size; done < size; done *= 2)
        memcpy((char *)to + done, to, done < size - done ? done : size - done);
    return true;
}

CUresult sim_memory_fill(void *to, const void *element, size_t element_size, size_t count,
                         CUstream stream)
{
    SIM_TRY(sim_stream_run(stream, 0));
    return sim_memory_write(to, element, element_size, count) ? CUDA_SUCCESS
                                                              : CUDA_ERROR_INVALID_VALUE;
}
