/* This process's place in a parallel job, from the variables that launchers set. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

#include <stdint.h>
#include <stdlib.h>

#include "common/trace.h"

/* Each may be VALUE_UNKNOWN. */
struct launcher {
    int32_t rank, size;
};

static inline int32_t launcher_number(const char *variable)
{
    const char *text = getenv(variable);
    char *end;
    long number = text ? strtol(text, &end, 10) : -1;
    return number >= 0 && number <= INT32_MAX && end != text && !*end ? (int32_t)number
                                                                      : VALUE_UNKNOWN;
}

/* The innermost launcher first: torchrun under Slurm has one Slurm rank for a whole node. */
static inline struct launcher launcher_find(void)
{
    static const char *const variables[][2] = {
        {"RANK", "WORLD_SIZE"},
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        int32_t rank = launcher_number(variables[i][0]);
        if (rank != VALUE_UNKNOWN)
            return (struct launcher){rank, launcher_number(variables[i][1])};
    }
    return (struct launcher){VALUE_UNKNOWN, VALUE_UNKNOWN};
}

#endif
