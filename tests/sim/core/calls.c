#include "core/calls.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/counts_file.h"
#include "core/lock.h"
#include "dnnsim.h"

enum {
    MAX_COUNTERS = 2048
};

struct sim_counter {
    char name[SIM_NAME_SIZE];
    _Atomic uint64_t value;
    _Atomic uint64_t fail_at;
    _Atomic int fail_status;
    bool is_cudnn;
};

static struct sim_counter counters[MAX_COUNTERS];
static int counter_count;

static struct sim_counter *counter_named(const char *name)
{
    SIM_LOCKED();
    for (int i = 0; i < counter_count; i++) {
        if (strcmp(counters[i].name, name) == 0)
            return &counters[i];
    }
    if (counter_count == MAX_COUNTERS || strlen(name) >= SIM_NAME_SIZE) {
        fprintf(stderr, "dnnsim: no room for the counter %s\n", name);
        abort();
    }
    struct sim_counter *counter = &counters[counter_count++];
    snprintf(counter->name, sizeof counter->name, "%s", name);
    counter->is_cudnn = strncmp(name, "cudnn", 5) == 0;
    return counter;
}

int sim_count_call(struct sim_counter *_Atomic *cached, const char *function)
{
    struct sim_counter *counter = *cached;
    if (!counter)
        *cached = counter = counter_named(function);

    uint64_t call = ++counter->value;
    if (counter->is_cudnn && sim_counts_file_wanted()) {
        SIM_LOCKED();
        sim_counts_file_write((int)(counter - counters), MAX_COUNTERS, function, counter->value);
    }
    int status = counter->fail_status;
    uint64_t fail_at = counter->fail_at;
    return fail_at == DNNSIM_EVERY_CALL || fail_at == call ? status : 0;
}

void sim_counter_add(const char *name, int64_t amount)
{
    counter_named(name)->value += (uint64_t)amount;
}

void sim_counters_clear(void)
{
    for (int i = 0; i < counter_count; i++)
        counters[i].value = 0;
    sim_counts_file_forget();
}

void sim_misuse(const char *what)
{
    sim_counter_add("misuse", 1);
    fprintf(stderr, "dnnsim: misuse: %s\n", what);
}

void sim_note_stub(const char *function)
{
    static _Atomic int wanted = -1;
    if (wanted < 0)
        wanted = getenv("DNNSIM_STUBS") != NULL;
    if (wanted && strncmp(function, "__cuda", 6) != 0)
        fprintf(stderr, "dnnsim: stub: %s\n", function);
}

void dnnsim_fail(const char *function, uint64_t nth, int status)
{
    struct sim_counter *counter = counter_named(function);
    counter->fail_at = nth == DNNSIM_EVERY_CALL ? DNNSIM_EVERY_CALL : counter->value + nth;
    counter->fail_status = status;
}

uint64_t dnnsim_count(const char *name)
{
    return counter_named(name)->value;
}
