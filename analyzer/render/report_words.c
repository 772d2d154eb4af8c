#include "render/report_words.h"

#include <inttypes.h>

#include "model/words.h"
#include "render/report.h"

#define MOST_NAMED 8

const char *const figure_names[] = {"total", "share", "calls",    "median",
                                    "p95",   "first", "workspace"};

static const struct figure no_figure = {{NO_FIGURE}, -1};

struct figure figure_of_duration(double ns)
{
    return ns < 0 ? no_figure : (struct figure){phrase_duration(ns), ns};
}

struct figure figure_of_count(uint64_t count)
{
    return (struct figure){phrase_count(count), (double)count};
}

struct figure figure_of_planning(const struct selection *selection)
{
    return selection->host.count ? figure_of_duration((double)selection->host.total) : no_figure;
}

static struct figure quantile(const struct distribution *times,
                              uint64_t (*take)(const struct distribution *))
{
    return times->count ? figure_of_duration((double)take(times)) : no_figure;
}

void figures_of_op(struct figure figures[FIGURE_COUNT], const struct run *run, const struct op *op,
                   uint64_t run_total)
{
    const struct timing *timing = run_timing(run, op);
    double total = timing_count(timing) ? (double)timing_total(timing) : -1;
    figures[FIGURE_TOTAL] = figure_of_duration(total);
    figures[FIGURE_SHARE] = no_figure;
    if (total >= 0 && run_total)
        figures[FIGURE_SHARE] = (struct figure){phrase_share(total / (double)run_total), total};
    figures[FIGURE_CALLS] = figure_of_count(op->count);
    figures[FIGURE_MEDIAN] = quantile(&timing->steady, distribution_median);
    figures[FIGURE_P95] = quantile(&timing->steady, distribution_p95);
    figures[FIGURE_FIRST] = quantile(&timing->first, distribution_median);
    figures[FIGURE_WORKSPACE] = (struct figure){phrase_bytes(op->workspace), (double)op->workspace};
}

void figures_present(bool present[FIGURE_COUNT], const struct report *report, size_t rows)
{
    uint64_t total = run_total_ns(report->run);
    for (int column = 0; column < FIGURE_COUNT; column++)
        present[column] = false;
    for (guint i = 0; i < MIN(report->listed->len, rows); i++) {
        const struct group *group = report->listed->pdata[i];
        struct figure figures[FIGURE_COUNT];
        figures_of_op(figures, report->run, &group->sum, total);
        for (int column = 0; column < FIGURE_COUNT; column++)
            present[column] |= figures[column].value >= 0;
    }
}

static void add_distinct(GPtrArray *names, const char *name)
{
    name = g_intern_string(name);
    if (name && names->len <= MOST_NAMED && !g_ptr_array_find(names, name, NULL))
        g_ptr_array_add(names, (char *)name);
}

static const char *listing(const GPtrArray *names, const char *if_empty)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        if (i)
            g_string_append(list, i + 1 < names->len ? ", " : " and ");
        g_string_append(list, i < MOST_NAMED ? names->pdata[i] : "others");
    }
    return names->len ? g_intern_string(list->str) : if_empty;
}

const char *words_programs(const struct run *run)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < run->processes->len; i++)
        add_distinct(names, ((const struct process *)run->processes->pdata[i])->program);
    const char *list = listing(names, "An unnamed program");
    if (run->processes->len <= 1)
        return list;
    return word_printf("%s (%s)", list, phrase_counted(run->processes->len, "process").text);
}

const char *words_versions(const struct run *run)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        add_distinct(names, word_for_version(process->cudnn_version));
    }
    return listing(names, NULL);
}

static void add_gpus(GPtrArray *names, const struct process *process)
{
    for (guint i = 0; i < process->gpus->len; i++)
        add_distinct(names, phrase_gpu(process->gpus->pdata[i]).text);
}

const char *words_gpus(const struct run *const *runs, guint count)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct run *const *run = runs; run < runs + count; run++) {
        for (guint i = 0; i < (*run)->processes->len; i++)
            add_gpus(names, (*run)->processes->pdata[i]);
        /* A saved report need not list its processes. */
        for (guint i = 0; i < (*run)->ops->len; i++) {
            const struct gpu *gpu = ((const struct op *)(*run)->ops->pdata[i])->platform.gpu;
            add_distinct(names, gpu ? phrase_gpu(gpu).text : NULL);
        }
    }
    return listing(names, g_intern_string(phrase_gpu(NULL).text));
}

const char *words_process_gpus(const struct process *process)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_gpus(names, process);
    return listing(names, g_intern_string(phrase_gpu(NULL).text));
}

const char *words_clock(enum run_clock clock)
{
    return clock == RUN_CLOCK_GPU ? "GPU" : "host";
}

const char *words_process(const struct process *process)
{
    g_autoptr(GString) text = g_string_new(process->program ? process->program : "a program");
    if (process->rank >= 0)
        g_string_append_printf(text, ", rank %" PRId64, process->rank);
    if (process->pid >= 0)
        g_string_append_printf(text, ", pid %" PRId64, process->pid);
    if (process->host)
        g_string_append_printf(text, " on %s", process->host);
    return g_intern_string(text->str);
}

const char *words_operations_heading(const struct report *report)
{
    const struct run *run = report->run;
    if (run->clock == RUN_CLOCK_NONE)
        return word_printf("Operations by %s, none of them timed",
                           report->order ? report->order : "number of calls");
    struct phrase total = phrase_duration((double)run_total_ns(run));
    if (report->order)
        return word_printf("Operations by %s, %s of %s time in all", report->order, total.text,
                           words_clock(run->clock));
    return word_printf("Operations by %s time, %s in all", words_clock(run->clock), total.text);
}

const char *words_planning_heading(const struct run *run)
{
    uint64_t total = 0;
    for (guint i = 0; i < run->selections->len; i++)
        total += ((const struct selection *)run->selections->pdata[i])->host.total;
    return total ? word_printf("Start-up and planning by host time, %s in all",
                               phrase_duration((double)total).text)
                 : "Start-up and planning";
}

static void add_clause(GString *text, const char *clause)
{
    g_string_append_printf(text, "%s%s", text->len ? "; " : "", clause);
}

const char *words_outcome(const struct op *op, bool in_full)
{
    struct choice shown = op->choice;
    shown.knobs = in_full ? shown.knobs : NULL;
    g_autofree char *choice = phrase_choice(&shown);
    g_autoptr(GString) text = g_string_new(g_str_equal(choice, "-") ? "" : choice);
    if (op->failed)
        add_clause(text, word_printf("%s failed", phrase_count(op->failed).text));
    if (op->trials && in_full)
        add_clause(text, phrase_counted(op->trials, "autotuning trial").text);
    return g_intern_string(text->str);
}

const char *words_selector(const struct selection *selection)
{
    return selection->step ? word_printf("%s (%s)", selection->function, selection->step)
                           : selection->function;
}

const char *words_selection(const struct selection *selection)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (selection->problem.family != PROBLEM_UNKNOWN) {
        g_autofree char *shape = phrase_problem(&selection->problem, NULL);
        g_string_append_printf(text, "%s %s", selection->problem.kind, shape);
    }
    if (selection->candidates && selection->candidates->len) {
        const struct candidate *best = &g_array_index(selection->candidates, struct candidate, 0);
        g_autofree char *choice = phrase_choice(&best->choice);
        add_clause(text, word_printf("ranked first: %s", best->failure ? "none" : choice));
    }
    return g_intern_string(text->str);
}

const char *words_autotuning(const struct report *report)
{
    uint64_t calls = 0, total = 0, lost = report->groups->len - report->listed->len;
    for (guint i = 0; i < report->groups->len; i++) {
        const struct group *group = report->groups->pdata[i];
        calls += group->sum.trials;
        total += run_timing(report->run, &group->sum)->trials.total;
    }
    if (!calls)
        return NULL;
    struct phrase trials = phrase_counted(calls, "trial");
    const char *cost = total ? word_printf("Autotuning took %s in %s, which no median includes.",
                                           phrase_duration((double)total).text, trials.text)
                             : word_printf("Autotuning made %s.", trials.text);
    return lost ? word_printf("%s The JSON and CSV reports list the %s that lost.", cost,
                              phrase_counted(lost, "configuration").text)
                : cost;
}
