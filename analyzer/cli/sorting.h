/* Puts a report's operations into the order that --sort asks for. */
#ifndef CLI_SORTING_H
#define CLI_SORTING_H

#include "model/run.h"

enum sort_key {
    SORT_TIME,
    SORT_CALLS,
    SORT_MEDIAN,
    SORT_P95,
    SORT_WORKSPACE,
    SORT_KIND,
};

/* By enum sort_key, ending with null. */
extern const char *const sort_names[];

/*
 * `rows` are the run's ops or groups, the costliest first. Those that only an autotuner ran are
 * left out unless `with_trials`. The caller unrefs the new array, which points to the same rows.
 */
GPtrArray *sorted_rows(const GPtrArray *rows, const struct run *run, enum sort_key key,
                       bool with_trials);

#endif
