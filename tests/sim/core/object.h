/* The memory behind every handle and descriptor. It is recycled and never freed, so that a stale
 * handle is recognised, and addresses are reused as eagerly as by malloc. */
#ifndef SIM_OBJECT_H
#define SIM_OBJECT_H

#include <stddef.h>

enum sim_type {
    SIM_DEAD,
    SIM_STREAM = 0x51300,
    SIM_EVENT,
    SIM_GRAPH,
    SIM_OPAQUE,
    SIM_HANDLE,
    SIM_TENSOR,
    SIM_FILTER,
    SIM_CONVOLUTION,
    SIM_POOLING,
    SIM_DROPOUT,
    SIM_RNN,
    SIM_RNN_DATA,
    SIM_RNN_PLAN,
    SIM_BACKEND,
};

/* The first member of every object. */
struct sim_object {
    enum sim_type type;
    struct sim_pool *pool;
    struct sim_object *next_free;
    struct sim_object *next_allocated;
};

/* Gives a zeroed object; ends the process when the host is out of memory. */
void *sim_object_new(enum sim_type type, size_t size);
void sim_object_free(void *object);

/* Gives the object if it is alive and of this type, and otherwise NULL. */
static inline void *sim_object_as(const void *handle, enum sim_type type)
{
    const struct sim_object *object = handle;
    return object && object->type == type ? (void *)object : NULL;
}

/* Like realloc, but ends the process on failure. */
void *sim_reallocate(void *memory, size_t size);

#endif
