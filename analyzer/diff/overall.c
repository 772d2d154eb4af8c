#include "diff/overall.h"

#include <math.h>

#include "diff/settings.h"
#include "diff/statistics.h"
#include "diff/words.h"
#include "model/caveats.h"
#include "model/order.h"

#define LEAST_AGREEING 3
#define AGREEMENT 0.01
#define PLANNING_FACTOR 1.5
#define PLANNING_NS 100e6

#define CAVEAT(diff, ...) g_ptr_array_add((diff)->caveats, g_strdup_printf(__VA_ARGS__))

static const char *const side_names[SIDES] = {"BEFORE", "AFTER"};

/* Any of them may be one that seems to be missing. */
static uint64_t count_shapeless(const struct run *run)
{
    uint64_t count = 0;
    for (guint i = 0; i < run->ops->len; i++) {
        const struct op *op = run->ops->pdata[i];
        if (op->problem.family == PROBLEM_UNKNOWN &&
            problem_family_of_kind(op->problem.kind) != PROBLEM_LAYER)
            count += op->count;
    }
    return count;
}

/* A warning of the reader's may be of a damaged trace, or of a log that was cut off. */
static bool is_incomplete(const struct run *run)
{
    bool incomplete = run->lost_events || run->warnings->len || count_shapeless(run);
    for (guint i = 0; i < run->processes->len; i++)
        incomplete |= ((const struct process *)run->processes->pdata[i])->cut_short;
    return incomplete;
}

/* A run of twice the steps has twice the calls of everything, which is said once. */
static double common_calls_scale(const struct diff *diff, const GPtrArray *bundles)
{
    g_autoptr(GArray) scales = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < bundles->len; i++) {
        const double *calls = ((const struct bundle *)bundles->pdata[i])->calls;
        if (calls[BEFORE] > 0 && calls[AFTER] > 0)
            g_array_append_vals(scales, &(double){calls[AFTER] / calls[BEFORE]}, 1);
    }
    if (!scales->len)
        return 1;
    g_array_sort(scales, order_doubles);
    double middle = g_array_index(scales, double, scales->len / 2);
    guint agreeing = 0;
    for (guint i = 0; i < scales->len; i++)
        agreeing += ratio_within(g_array_index(scales, double, i) / middle, AGREEMENT);
    bool large = !ratio_within(middle, diff->options.threshold);
    return large && agreeing >= LEAST_AGREEING && agreeing * 3 > scales->len * 2 ? middle : 1;
}

struct setup overall_setup(const struct diff *diff, const GPtrArray *bundles)
{
    struct setup setup = {.other_gpu = settings_changed(diff->settings, "gpu"),
                          .calls_scale = common_calls_scale(diff, bundles)};
    for (int side = 0; side < SIDES; side++) {
        for (guint run = 0; run < diff->inputs[side]->len; run++)
            setup.incomplete[side] |= is_incomplete(side_run(diff, side, run));
    }
    return setup;
}

G_GNUC_PRINTF(4, 5)
static void remark(struct diff *diff, enum cause cause, bool counts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct remark remark = {cause, counts && diff->options.fail_on & CAUSE_BIT(cause),
                            g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(diff->remarks, remark);
    diff->regression |= remark.regression;
}

static void remark_on_calls(struct diff *diff, const struct setup *setup)
{
    if (setup->calls_scale == 1)
        return;
    bool more = setup->calls_scale > 1;
    remark(diff, more ? CAUSE_MORE_CALLS : CAUSE_FEWER_CALLS, true,
           "Most operations have %.3g times the calls, as in a %s run%s.", setup->calls_scale,
           more ? "longer" : "shorter",
           setup->incomplete[more ? BEFORE : AFTER] ? ", or because a recording is incomplete"
                                                    : "");
}

/* In the mean run: the host time of selections, or the time of autotuning trials. */
static double start_up_ns(const struct diff *diff, enum diff_side side, bool trials)
{
    double total = 0;
    for (guint index = 0; index < diff->inputs[side]->len; index++) {
        const struct run *run = side_run(diff, side, index);
        if (trials ? run->clock != RUN_CLOCK_GPU : !side_times_planning(diff, side))
            return NAN;
        for (guint i = 0; !trials && i < run->selections->len; i++)
            total += (double)((const struct selection *)run->selections->pdata[i])->host.total;
        for (guint i = 0; trials && i < run->ops->len; i++)
            total += (double)((const struct op *)run->ops->pdata[i])->gpu.trials.total;
    }
    return total / diff->inputs[side]->len;
}

static void remark_on_start_up(struct diff *diff, bool trials)
{
    double before = start_up_ns(diff, BEFORE, trials), after = start_up_ns(diff, AFTER, trials);
    if (after - before >= PLANNING_NS && after >= before * PLANNING_FACTOR)
        remark(diff, CAUSE_PLANNING, true, "%s %s more %s time: %s -> %s.",
               trials ? "Autotuning trials take" : "Start-up and planning take",
               phrase_duration(after - before).text, trials ? "GPU" : "host",
               phrase_duration(before).text, phrase_duration(after).text);
}

/* Frameworks probe with calls that may fail, so these are told of and never count. */
static void remark_on_failures(struct diff *diff)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int side = 0; side < SIDES; side++) {
        for (guint index = 0; index < diff->inputs[side]->len; index++) {
            const struct run *run = side_run(diff, side, index);
            for (guint i = 0; side == BEFORE && i < run->processes->len; i++) {
                if (((const struct process *)run->processes->pdata[i])->logged)
                    return;
            }
            for (guint i = 0; i < run->failures->len; i++) {
                const struct failure_count *failure = run->failures->pdata[i];
                char *key = g_strconcat(failure->function, " ", failure->status, NULL);
                if (g_hash_table_add(seen, key) && side == AFTER)
                    remark(diff, CAUSE_FAILURES, false, "%s now fails with %s, in %s.",
                           failure->function, failure->status,
                           phrase_counted(failure->count, "call").text);
            }
        }
    }
}

/* A sentence that holds for both sides is said once. */
static void add_run_caveats(struct diff *diff)
{
    g_autoptr(GHashTable) sides_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    for (int side = 0; side < SIDES; side++) {
        for (guint run = 0; run < diff->inputs[side]->len; run++) {
            g_autoptr(GPtrArray) caveats = caveats_of_run(side_run(diff, side, run));
            if (count_shapeless(side_run(diff, side, run)))
                g_ptr_array_add(
                    caveats,
                    g_strdup(
                        "The shapes of some operations are unknown, so they cannot be paired."));
            for (guint i = 0; i < caveats->len; i++) {
                void *text = (void *)g_intern_string(caveats->pdata[i]);
                guint sides = GPOINTER_TO_UINT(g_hash_table_lookup(sides_of, text));
                if (g_hash_table_insert(sides_of, text, GUINT_TO_POINTER(sides | 1U << side)))
                    g_ptr_array_add(sentences, text);
            }
        }
    }
    for (guint i = 0; i < sentences->len; i++) {
        guint sides = GPOINTER_TO_UINT(g_hash_table_lookup(sides_of, sentences->pdata[i]));
        CAVEAT(diff, "%s: %s", sides == 3 ? "Both sides" : side_names[sides >> 1],
               (char *)sentences->pdata[i]);
    }
}

static enum run_clock best_clock(const struct diff *diff, enum diff_side side)
{
    enum run_clock clock = RUN_CLOCK_NONE;
    for (guint run = 0; run < diff->inputs[side]->len; run++)
        clock = MAX(clock, side_run(diff, side, run)->clock);
    return clock;
}

static void add_clock_caveat(struct diff *diff)
{
    enum run_clock before = best_clock(diff, BEFORE), after = best_clock(diff, AFTER);
    if (diff->options.clock == RUN_CLOCK_HOST)
        CAVEAT(diff, "These are host times: what it took to queue the work, which says little of "
                     "how long the GPU took.");
    else if (MIN(before, after) == RUN_CLOCK_HOST)
        CAVEAT(diff,
               "%s GPU times, so no times are compared. --clock host compares what it took to "
               "queue the work.",
               before == after  ? "Neither side has"
               : before < after ? "BEFORE has no"
                                : "AFTER has no");
}

static void add_scope_caveat(struct diff *diff)
{
    const struct run *before = side_run(diff, BEFORE, 0), *after = side_run(diff, AFTER, 0);
    bool same = before->range == after->range && before->filters->len == after->filters->len;
    for (guint i = 0; same && i < before->filters->len; i++)
        same = before->filters->pdata[i] == after->filters->pdata[i];
    if (!same)
        CAVEAT(diff, "The sides were limited to different ranges, kinds or processes, so "
                     "operations may only seem added or removed.");
}

static void add_runs_caveat(struct diff *diff)
{
    guint compared = 0, needed = LEAST_SAMPLES;
    for (guint i = 0; i < diff->changes->len; i++)
        compared += ((const struct change *)diff->changes->pdata[i])->ratio.samples > 0;
    while (rank_test_floor(needed, needed) * compared >= SIGNIFICANCE)
        needed++;
    guint before = diff->inputs[BEFORE]->len, after = diff->inputs[AFTER]->len;
    if (diff->by_runs && compared && MIN(before, after) < needed &&
        (MIN(before, after) < LEAST_SAMPLES ||
         rank_test_floor(before, after) * compared >= SIGNIFICANCE))
        CAVEAT(diff,
               "The runs are the samples, and it takes %u a side to single out a change in %s. "
               "With one run a side, its calls are the samples.",
               needed, phrase_counted(compared, "comparison").text);
}

static void append_count(GString *text, guint count, const char *what)
{
    if (count)
        g_string_append_printf(
            text, "%s%s %s", text->len ? ", " : "",
            text->len ? phrase_count(count).text : phrase_counted(count, "operation").text, what);
}

static guint count_cause(const struct diff *diff, unsigned causes)
{
    guint count = 0;
    for (guint i = 0; i < diff->notable; i++)
        count += (((const struct change *)diff->changes->pdata[i])->causes & causes) != 0;
    return count;
}

static char *write_headline(const struct diff *diff)
{
    const guint *counts = diff->counts;
    g_autoptr(GString) facts = g_string_new(NULL);
    append_count(facts, counts[DIFF_SLOWER],
                 diff->options.clock == RUN_CLOCK_GPU ? "slower" : "slower on the host");
    append_count(facts, count_cause(diff, CAUSE_BIT(CAUSE_FAILURES)), "with new failures");
    append_count(facts, counts[DIFF_REMOVED], "gone from cuDNN");
    append_count(facts, counts[DIFF_ADDED], "new");
    append_count(facts, counts[DIFF_FASTER],
                 diff->options.clock == RUN_CLOCK_GPU ? "faster" : "faster on the host");
    append_count(facts, count_cause(diff, CAUSE_BIT(CAUSE_PROBLEM)),
                 "with another dtype, layout or shape");
    append_count(facts, count_cause(diff, CAUSES_OF_CHOICE), "with another algorithm or setting");
    append_count(facts, count_cause(diff, CAUSE_BIT(CAUSE_MORE_CALLS)), "called more");
    append_count(facts, count_cause(diff, CAUSE_BIT(CAUSE_WORKSPACE)), "with more workspace");
    append_count(facts, count_cause(diff, CAUSE_BIT(CAUSE_PLANNING)), "with more planning");
    append_count(facts, counts[DIFF_INCONCLUSIVE], "inconclusive");

    bool judged = counts[DIFF_SLOWER] || counts[DIFF_FASTER] || counts[DIFF_SAME];
    const char *verdict = diff->regression      ? "Regression"
                          : !judged             ? "No regression found, but no time could be judged"
                          : counts[DIFF_SLOWER] ? "No regression of the kinds asked for"
                                                : "No regression";
    return g_strdup_printf("%s%s%s.", verdict, facts->len ? ": " : "", facts->str);
}

static char *write_method(const struct diff *diff)
{
    const guint *counts = diff->counts;
    if (counts[DIFF_UNTIMED] + counts[DIFF_ADDED] + counts[DIFF_REMOVED] == diff->changes->len)
        return g_strdup("No times were compared.");
    return g_strdup_printf("Times are medians of %s over %s, with 95%% intervals, without first "
                           "calls and autotuning. A change counts from %g%%.",
                           phrase_clock(diff), diff->by_runs ? "runs" : "calls",
                           diff->options.threshold * 100);
}

void overall_conclude(struct diff *diff, const struct setup *setup)
{
    remark_on_calls(diff, setup);
    remark_on_start_up(diff, false);
    remark_on_start_up(diff, true);
    remark_on_failures(diff);
    add_run_caveats(diff);
    add_scope_caveat(diff);
    add_clock_caveat(diff);
    add_runs_caveat(diff);
    diff->headline = write_headline(diff);
    diff->method = write_method(diff);
}
