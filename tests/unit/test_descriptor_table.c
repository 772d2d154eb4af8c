#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdatomic.h>

#include "base/descriptors.h"

#define WRITERS 3
#define KEPT 256
#define PASSING 20000
#define ROUNDS 20

static char kept[KEPT], passing[WRITERS][PASSING];
static atomic_int writing;

static void put(const void *key, int32_t mark)
{
    struct descriptor value = {DESCRIPTOR_TENSOR, .tensor = {mark, TRACE_MAX_DIMS}};
    for (int i = 0; i < TRACE_MAX_DIMS; i++)
        value.tensor.axes[i].size = mark;
    descriptor_put(key, &value);
}

/* A kept key's marks are all its own number, plus a multiple of KEPT. */
static bool reads_whole(int key)
{
    struct descriptor value;
    bool whole =
        descriptor_get(&kept[key], DESCRIPTOR_TENSOR, &value) && value.tensor.dtype % KEPT == key;
    for (int i = 0; whole && i < TRACE_MAX_DIMS; i++)
        whole = value.tensor.axes[i].size == value.tensor.dtype;
    return whole;
}

/* Its own keys make the tables grow, and their going moves the others' entries. */
static void *write_often(void *keys)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < PASSING; i++) {
            put((char *)keys + i, -1);
            put(&kept[i % KEPT], i);
        }
        for (int i = 0; i < PASSING; i++)
            descriptor_forget((char *)keys + i);
    }
    writing--;
    return NULL;
}

static void a_reader_never_misses_an_entry_or_sees_half_of_one(void **state)
{
    (void)state;
    for (int key = 0; key < KEPT; key++)
        put(&kept[key], key);
    pthread_t writers[WRITERS];
    writing = WRITERS;
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&writers[i], NULL, write_often, passing[i]), 0);
    int wrong = 0;
    do {
        for (int key = 0; key < KEPT; key++)
            wrong += !reads_whole(key);
    } while (writing);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(writers[i], NULL);

    struct descriptor value;
    for (int i = 0; i < WRITERS * PASSING; i++)
        wrong += descriptor_get(&passing[i / PASSING][i % PASSING], DESCRIPTOR_TENSOR, &value);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_never_misses_an_entry_or_sees_half_of_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
