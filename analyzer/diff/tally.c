#include "diff/tally.h"

#include <math.h>

struct row {
    struct tally tally;
    GSList *ops;
};

const struct run *side_run(const struct diff *diff, enum diff_side side, guint index)
{
    return g_array_index(diff->inputs[side], struct diff_input, index).run;
}

bool side_times_planning(const struct diff *diff, enum diff_side side)
{
    for (guint i = 0; i < diff->inputs[side]->len; i++) {
        const GPtrArray *selections = side_run(diff, side, i)->selections;
        if (!selections->len || !((const struct selection *)selections->pdata[0])->host.count)
            return false;
    }
    return true;
}

static void free_row(void *pointer)
{
    struct row *row = pointer;
    distribution_clear(&row->tally.samples);
    g_free(row->tally.run_medians);
    g_slist_free(row->ops);
    g_free(row);
}

static uint64_t own_calls(const struct op *op)
{
    return op->count - op->trials;
}

/* An op does not say which of its failures were trials, but its steady and first calls were not. */
static uint64_t own_failures(const struct op *op)
{
    uint64_t succeeded = op->host.steady.count + op->host.first.count;
    return MIN(op->failed, own_calls(op) - MIN(succeeded, own_calls(op)));
}

static void add_op(struct row *row, const struct op *op, const struct timing *timing, double runs)
{
    struct tally *tally = &row->tally;
    tally->calls += (double)own_calls(op) / runs;
    tally->failed += (double)own_failures(op) / runs;
    tally->unknown_status |= op->unknown_status > 0;
    tally->workspace = MAX(tally->workspace, op->workspace);
    tally->timed |= timing->steady.count || timing->first.count;
    tally->total_ns += (double)(timing->steady.total + timing->first.total) / runs;
    distribution_merge(&tally->samples, &timing->steady);
    row->ops = g_slist_prepend(row->ops, (void *)op);
}

static int compare_choices(const void *left, const void *right)
{
    return choice_compare(&((const struct op *)left)->choice, &((const struct op *)right)->choice);
}

static void settle_choice(struct row *row)
{
    row->ops = g_slist_sort(row->ops, compare_choices);
    uint64_t most = 0, calls = 0;
    for (const GSList *link = row->ops; link; link = link->next) {
        const struct op *op = link->data;
        calls += own_calls(op) - own_failures(op);
        if (link == row->ops || calls > most) {
            most = calls;
            row->tally.choice = op->choice;
        }
        if (link->next && compare_choices(op, link->next->data)) {
            row->tally.other_choices = true;
            calls = 0;
        }
    }
}

static void add_planning(GHashTable *by_problem, const struct run *run, double runs)
{
    for (guint i = 0; i < run->selections->len; i++) {
        const struct selection *selection = run->selections->pdata[i];
        struct tally *tally = g_hash_table_lookup(by_problem, &selection->problem);
        if (tally && selection->problem.family != PROBLEM_UNKNOWN)
            tally->planning_ns += (double)selection->host.total / runs;
    }
}

/* Replaces the calls gathered from one run by their median. */
static void close_run(struct tally *tally, guint run, guint runs)
{
    if (!tally->run_medians)
        tally->run_medians = g_new0(double, runs);
    if (tally->samples.count)
        tally->run_medians[run] = (double)distribution_median(&tally->samples);
    distribution_clear(&tally->samples);
}

static void finish_row(struct row *row, guint runs)
{
    struct tally *tally = &row->tally;
    settle_choice(row);
    for (guint run = 0; tally->run_medians && run < runs; run++) {
        if (tally->run_medians[run] > 0)
            distribution_add(&tally->samples, (uint64_t)tally->run_medians[run]);
    }
}

GPtrArray *tallies_of_side(const struct diff *diff, enum diff_side side)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_problem = g_hash_table_new(problem_hash, problem_equal);
    guint runs = diff->inputs[side]->len;
    double no_planning = side_times_planning(diff, side) ? 0 : NAN;
    for (guint run = 0; run < runs; run++) {
        const GPtrArray *ops = side_run(diff, side, run)->ops;
        for (guint i = 0; i < ops->len; i++) {
            const struct op *op = ops->pdata[i];
            if (!own_calls(op))
                continue;
            struct row *row = g_hash_table_lookup(by_problem, &op->problem);
            if (!row) {
                row = g_new0(struct row, 1);
                row->tally.problem = &op->problem;
                row->tally.workspace = VALUE_UNKNOWN;
                row->tally.planning_ns = no_planning;
                g_hash_table_insert(by_problem, (void *)&op->problem, row);
                g_ptr_array_add(rows, row);
            }
            add_op(row, op, diff->options.clock == RUN_CLOCK_GPU ? &op->gpu : &op->host, runs);
        }
        for (guint i = 0; diff->by_runs && i < rows->len; i++)
            close_run(rows->pdata[i], run, runs);
    }
    for (guint run = 0; run < runs; run++)
        add_planning(by_problem, side_run(diff, side, run), runs);
    for (guint i = 0; i < rows->len; i++)
        finish_row(rows->pdata[i], runs);
    return rows;
}
