/* Device and pinned memory, both made of host pages that cost nothing until they are touched. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include <cuda.h>
#include <stdbool.h>

enum {
    SIM_PINNED_HOST = -1
};

struct sim_allocation {
    char *base;
    size_t size;
    int device; /* or SIM_PINNED_HOST */
};

CUresult sim_memory_allocate(void **pointer, size_t size, int device);
CUresult sim_memory_free(void *pointer);
void sim_memory_free_device(int device);
size_t sim_memory_available(int device);
bool sim_memory_find(const void *pointer, struct sim_allocation *found);

CUresult sim_memory_copy(void *to, const void *from, size_t size, CUstream stream);
/* Writes `count` copies of an element. */
CUresult sim_memory_fill(void *to, const void *element, size_t element_size, size_t count,
                         CUstream stream);
/* The same with no stream, and false unless the whole range is allocated. */
bool sim_memory_write(void *to, const void *element, size_t element_size, size_t count);

#endif
