/* Sharded tables with linear probing, and values in place so that a setter allocates nothing. */
#include "state/descriptors.h"

#include <stdlib.h>

#include "base/locks.h"
#include "base/util.h"

#define FIRST_CAPACITY 16

struct slot {
    const void *key; /* null if the slot is free */
    struct descriptor value;
};

static struct shard {
    _Alignas(64) struct slot *slots;
    size_t capacity, used;
} shards[DESCRIPTOR_SHARDS];

static size_t hash_of(const void *key)
{
    return (size_t)((uintptr_t)key * 0x9e3779b97f4a7c15 >> 32);
}

static size_t home_of(const struct shard *shard, const void *key)
{
    return hash_of(key) / DESCRIPTOR_SHARDS & (shard->capacity - 1);
}

static struct shard *lock_shard(const void *key)
{
    size_t index = hash_of(key) % DESCRIPTOR_SHARDS;
    lock(LOCK_DESCRIPTORS + index);
    return &shards[index];
}

static void unlock_shard(const struct shard *shard)
{
    unlock(LOCK_DESCRIPTORS + (shard - shards));
}

/* The key's slot, or the free one where it would go. The shard must have slots. */
static struct slot *probe(const struct shard *shard, const void *key)
{
    size_t at = home_of(shard, key);
    while (shard->slots[at].key && shard->slots[at].key != key)
        at = (at + 1) & (shard->capacity - 1);
    return &shard->slots[at];
}

static struct slot *find(const struct shard *shard, const void *key)
{
    struct slot *slot = shard->used ? probe(shard, key) : NULL;
    return slot && slot->key ? slot : NULL;
}

static bool make_room(struct shard *shard)
{
    if (shard->used < shard->capacity / 2)
        return true;
    struct shard old = *shard;
    size_t capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    struct slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    shard->slots = slots;
    shard->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *probe(shard, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
    return true;
}

bool descriptor_put(const void *key, const struct descriptor *value)
{
    if (!key)
        return false;
    struct shard *shard = lock_shard(key);
    struct slot *slot = find(shard, key);
    if (!slot && make_room(shard)) {
        slot = probe(shard, key);
        slot->key = key;
        shard->used++;
    }
    if (slot)
        slot->value = *value;
    unlock_shard(shard);
    if (!slot)
        WARN_ONCE("out of memory; some operations will be of unknown shape");
    return slot;
}

bool descriptor_get(const void *key, enum descriptor_type type, struct descriptor *value)
{
    const struct shard *shard = lock_shard(key);
    const struct slot *slot = find(shard, key);
    bool known = slot && slot->value.type == type;
    if (known)
        *value = slot->value;
    unlock_shard(shard);
    return known;
}

/* Later entries of the same run move up into the gap, so that no tombstones pile up. */
static void remove_slot(struct shard *shard, size_t gap)
{
    size_t mask = shard->capacity - 1;
    for (size_t at = (gap + 1) & mask; shard->slots[at].key; at = (at + 1) & mask) {
        if (((at - home_of(shard, shard->slots[at].key)) & mask) >= ((at - gap) & mask)) {
            shard->slots[gap] = shard->slots[at];
            gap = at;
        }
    }
    shard->slots[gap].key = NULL;
    shard->used--;
}

void descriptor_forget(const void *key)
{
    struct shard *shard = lock_shard(key);
    const struct slot *slot = find(shard, key);
    if (slot)
        remove_slot(shard, (size_t)(slot - shard->slots));
    unlock_shard(shard);
}
