#include "core/object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/lock.h"

struct sim_pool {
    size_t size;
    struct sim_object *free;
    struct sim_object *allocated; /* keeps what a program never destroys out of leak reports */
    struct sim_pool *next;
};

static struct sim_pool *pools;

void *sim_reallocate(void *memory, size_t size)
{
    memory = realloc(memory, size ? size : 1);
    if (!memory) {
        fputs("dnnsim: out of host memory\n", stderr);
        abort();
    }
    return memory;
}

static struct sim_pool *pool_for(size_t size)
{
    for (struct sim_pool *pool = pools; pool; pool = pool->next) {
        if (pool->size == size)
            return pool;
    }
    struct sim_pool *pool = sim_reallocate(NULL, sizeof *pool);
    *pool = (struct sim_pool){.size = size, .next = pools};
    pools = pool;
    return pool;
}

void *sim_object_new(enum sim_type type, size_t size)
{
    SIM_LOCKED();
    struct sim_pool *pool = pool_for(size);
    struct sim_object *object = pool->free;
    if (object) {
        pool->free = object->next_free;
    } else {
        object = sim_reallocate(NULL, size);
        *object = (struct sim_object){.pool = pool, .next_allocated = pool->allocated};
        pool->allocated = object;
    }
    memset(object + 1, 0, size - sizeof *object);
    object->type = type;
    return object;
}

void sim_object_free(void *handle)
{
    SIM_LOCKED();
    struct sim_object *object = handle;
    object->type = SIM_DEAD;
    object->next_free = object->pool->free;
    object->pool->free = object;
}
