/* What the text and the HTML report both say, so that they say it alike. Strings are interned. */
#ifndef RENDER_REPORT_WORDS_H
#define RENDER_REPORT_WORDS_H

#include "model/phrase.h"

struct report;

#define NO_FIGURE "-"

#define WORDS_HOST_CLOCK                                                                           \
    "There are no GPU times. Host time is what it took to queue the work, and says little of how " \
    "long the GPU took."

enum figure_column {
    FIGURE_TOTAL,
    FIGURE_SHARE,
    FIGURE_CALLS,
    FIGURE_MEDIAN,
    FIGURE_P95,
    FIGURE_FIRST,
    FIGURE_WORKSPACE,
    FIGURE_COUNT,
};

struct figure {
    struct phrase phrase;
    double value; /* negative if it is unknown; the phrase is then NO_FIGURE */
};

extern const char *const figure_names[FIGURE_COUNT];

struct figure figure_of_duration(double ns);
struct figure figure_of_count(uint64_t count);
struct figure figure_of_planning(const struct selection *selection);

/* An op's row, by the run's clock. `run_total` is run_total_ns(), which is slow to find. */
void figures_of_op(struct figure figures[FIGURE_COUNT], const struct run *run, const struct op *op,
                   uint64_t run_total);

/* Which columns have a figure in any of the first `rows` groups listed. */
void figures_present(bool present[FIGURE_COUNT], const struct report *report, size_t rows);

const char *words_programs(const struct run *run);        /* python3 (4 processes) */
const char *words_versions(const struct run *run);        /* 9.19.0; null if none is known */
const char *words_clock(enum run_clock clock);            /* GPU, host */
const char *words_process(const struct process *process); /* python3, rank 2, pid 41 on n1 */

/* Each model of GPU, or "an unknown GPU". */
const char *words_gpus(const struct run *const *runs, guint count);
const char *words_process_gpus(const struct process *process);

const char *words_operations_heading(const struct report *report);
const char *words_planning_heading(const struct run *run);

/* The algorithm and any failures; `in_full`, knobs and trials too. Empty if there is nothing. */
const char *words_outcome(const struct op *op, bool in_full);

/* cudnnBackendFinalize (plan) */
const char *words_selector(const struct selection *selection);

/* What a selection was for, and what it ranked first; empty if it had no problem. */
const char *words_selection(const struct selection *selection);

/* A sentence or two; null if there were no trials. */
const char *words_autotuning(const struct report *report);

#endif
