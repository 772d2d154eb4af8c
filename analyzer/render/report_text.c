/* The report for a terminal. Each operation takes two lines, so that no shape is cut short. */
#include "render/report.h"

#include <string.h>

#include "model/phrase.h"
#include "model/words.h"
#include "render/advice_text.h"
#include "render/page.h"

#define FIGURES "%7s %5s %6s %8s %8s %8s %9s  "
#define LAYERS_IN_FULL 5
#define MINOR_ROWS 10 /* for the tables below the operations, unless more rows are asked for */

static void add_distinct(GString *list, GHashTable *seen, const char *item)
{
    if (item && g_hash_table_add(seen, (void *)g_intern_string(item)))
        g_string_append_printf(list, "%s%s", list->len ? " and " : "", item);
}

static void print_context(struct page *page, const struct report *report)
{
    const GPtrArray *processes = report->run->processes;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) versions = g_string_new(NULL);
    g_autoptr(GString) gpus = g_string_new(NULL);
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        add_distinct(versions, seen, word_for_version(process->cudnn_version));
        for (guint j = 0; j < process->gpus->len; j++)
            add_distinct(gpus, seen, phrase_gpu(process->gpus->pdata[j]).text);
    }
    const struct process *first = processes->pdata[0];
    page_text(page, TONE_FAINT, "", "%s%s, cuDNN %s, on %s%s%s",
              first->program ? first->program : "A program",
              processes->len > 1 ? word_printf(" (%u processes)", processes->len) : "",
              versions->len ? versions->str : "of unknown version",
              gpus->len ? gpus->str : phrase_gpu(NULL).text, report->range ? "; only range " : "",
              report->range ? report->range : "");
}

static void print_rest(struct page *page, guint total, size_t shown)
{
    if (total > shown)
        page_text(page, TONE_FAINT, "  ", "and %s more; --top 0 shows all",
                  phrase_count(total - shown).text);
}

static struct phrase quantile(const struct distribution *times,
                              uint64_t (*take)(const struct distribution *))
{
    return times->count ? phrase_duration((double)take(times)) : (struct phrase){"-"};
}

static const char *remarks_on(const struct op *op)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (op->failed)
        g_string_append_printf(text, "; %s failed", phrase_count(op->failed).text);
    if (op->trials)
        g_string_append_printf(text, "; %s", phrase_counted(op->trials, "autotuning trial").text);
    return g_intern_string(text->str);
}

static void print_group(struct page *page, const struct run *run, const struct group *group,
                        uint64_t run_total)
{
    const struct op *op = &group->sum;
    const struct timing *timing = run_timing(run, op);
    g_autofree char *shape = phrase_problem(&op->problem, &group->spread);
    g_autofree char *choice = phrase_choice(&op->choice);
    g_autofree char *kind = g_strdup_printf("%.40s  ", op->problem.kind);
    page_text(page, TONE_STRONG, g_strcanon(kind, G_CSET_a_2_z G_CSET_DIGITS "_ ", '?'), "%s",
              shape);

    bool timed = timing_count(timing);
    double total = (double)timing_total(timing);
    g_autofree char *figures = g_strdup_printf(
        FIGURES, timed ? phrase_duration(total).text : "-",
        timed && run_total ? phrase_share(total / (double)run_total).text : "-",
        phrase_count(op->count).text, quantile(&timing->steady, distribution_median).text,
        quantile(&timing->steady, distribution_p95).text,
        quantile(&timing->first, distribution_median).text, phrase_bytes(op->workspace).text);
    g_autofree char *rest = g_strconcat(choice, remarks_on(op), NULL);
    if (strlen(figures) + strlen(rest) <= (size_t)page->width) {
        page_line(page, TONE_PLAIN, "%s%s", figures, rest);
    } else {
        page_line(page, TONE_PLAIN, "%s", g_strchomp(figures));
        page_text(page, TONE_PLAIN, "           ", "%s", rest);
    }
}

static bool only_tried(const struct group *group)
{
    return group->sum.trials == group->sum.count;
}

static void print_trials(struct page *page, const struct report *report)
{
    uint64_t configurations = 0, calls = 0, total = 0;
    for (guint i = 0; i < report->groups->len; i++) {
        const struct group *group = report->groups->pdata[i];
        configurations += only_tried(group);
        calls += group->sum.trials;
        total += run_timing(report->run, &group->sum)->trials.total;
    }
    if (calls)
        page_text(page, TONE_PLAIN, "  ",
                  "Autotuning took %s in %s, which no median includes. Only the JSON report lists "
                  "the %s that lost.",
                  phrase_duration((double)total).text, phrase_counted(calls, "trial").text,
                  phrase_counted(configurations, "configuration").text);
}

static void print_operations(struct page *page, const struct report *report)
{
    const struct run *run = report->run;
    uint64_t total = run_total_ns(run);
    if (run->clock == RUN_CLOCK_NONE)
        page_heading(page, "Operations, none of them timed");
    else
        page_heading(page, "Operations by %s time, %s in all",
                     run->clock == RUN_CLOCK_GPU ? "GPU" : "host",
                     phrase_duration((double)total).text);
    if (run->clock == RUN_CLOCK_HOST)
        page_text(page, TONE_WARNING, "",
                  "There are no GPU times. Host time is what it took to queue the work, and says "
                  "little of how long the GPU took.");
    page_line(page, TONE_FAINT, FIGURES "%s", "total", "share", "calls", "median", "p95", "first",
              "workspace", "algorithm");

    guint listed = 0;
    for (guint i = 0; i < report->groups->len; i++) {
        if (!only_tried(report->groups->pdata[i]) && listed++ < report->top)
            print_group(page, run, report->groups->pdata[i], total);
    }
    print_rest(page, listed, report->top);
    print_trials(page, report);
}

static size_t minor_rows(const struct report *report)
{
    return report->top == REPORT_USUAL_TOP ? MINOR_ROWS : report->top;
}

static void print_selection(struct page *page, const struct selection *selection)
{
    g_autofree char *shape = phrase_problem(&selection->problem, NULL);
    g_autoptr(GString) what = g_string_new(selection->function);
    if (selection->step)
        g_string_append_printf(what, " (%s)", selection->step);
    if (selection->problem.family != PROBLEM_UNKNOWN)
        g_string_append_printf(what, " for %s %s", selection->problem.kind, shape);
    if (selection->candidates && selection->candidates->len) {
        const struct candidate *best = &g_array_index(selection->candidates, struct candidate, 0);
        g_autofree char *choice = phrase_choice(&best->choice);
        g_string_append_printf(what, "; ranked first: %s", best->failure ? "none" : choice);
    }
    g_autofree char *figures = g_strdup_printf(
        "%9s %7s  ",
        selection->host.count ? phrase_duration((double)selection->host.total).text : "-",
        phrase_count(selection->count).text);
    page_text(page, TONE_PLAIN, figures, "%s", what->str);
}

static void print_selections(struct page *page, const struct report *report)
{
    const GPtrArray *selections = report->run->selections;
    uint64_t total = 0;
    for (guint i = 0; i < selections->len; i++)
        total += ((const struct selection *)selections->pdata[i])->host.total;
    if (total)
        page_heading(page, "Start-up and planning by host time, %s in all",
                     phrase_duration((double)total).text);
    else
        page_heading(page, "Start-up and planning");
    page_line(page, TONE_FAINT, "%9s %7s", "total", "calls");
    for (guint i = 0; i < MIN(selections->len, minor_rows(report)); i++)
        print_selection(page, selections->pdata[i]);
    print_rest(page, selections->len, minor_rows(report));
}

static void print_failures(struct page *page, const struct report *report)
{
    const GPtrArray *failures = report->run->failures;
    page_heading(page, "Failed calls");
    for (guint i = 0; i < MIN(failures->len, report->top); i++) {
        const struct failure_count *failure = failures->pdata[i];
        g_autofree char *count = g_strdup_printf("%9s  ", phrase_count(failure->count).text);
        page_text(page, TONE_BAD, count, "%s: %s", failure->function, failure->status);
    }
    print_rest(page, failures->len, report->top);
}

static void print_counts(struct page *page, const struct report *report)
{
    const GPtrArray *functions = report->run->functions;
    page_heading(page, "Calls, %s in all", phrase_count(run_call_count(report->run)).text);
    for (guint i = 0; i < MIN(functions->len, minor_rows(report)); i++) {
        const struct function_count *row = functions->pdata[i];
        page_line(page, TONE_PLAIN, "%9s  %s", phrase_count(row->count).text, row->function);
    }
    print_rest(page, functions->len, minor_rows(report));
}

static bool has_rnn(const struct run *run)
{
    for (guint i = 0; i < run->ops->len; i++) {
        if (g_str_has_prefix(((const struct op *)run->ops->pdata[i])->problem.kind, "rnn_"))
            return true;
    }
    return false;
}

void report_render_text(FILE *out, const struct report *report)
{
    const struct run *run = report->run;
    struct page page = page_open(out);
    if (run->processes->len)
        print_context(&page, report);
    for (guint i = 0; i < report->caveats->len; i++)
        page_text(&page, TONE_WARNING, "Note: ", "%s", (char *)report->caveats->pdata[i]);

    advice_render_text(&page, report->advice,
                       report->top == REPORT_USUAL_TOP ? LAYERS_IN_FULL : report->top);
    if (run->functions->len && !has_rnn(run))
        page_heading(&page, "No RNN was traced, so no persistent algorithm would have helped.");
    if (run->ops->len)
        print_operations(&page, report);
    if (run->selections->len)
        print_selections(&page, report);
    if (run->failures->len)
        print_failures(&page, report);
    if (run->functions->len)
        print_counts(&page, report);
}
