/* The report for programs, as docs/json.md describes it. It holds the whole of a run. */
#include "render/report.h"

#include "model/words.h"
#include "render/advice_json.h"
#include "render/json_values.h"

static json_t *json_of_count(uint64_t count)
{
    return json_integer((json_int_t)MIN(count, INT64_MAX));
}

static json_t *json_of_list(const GPtrArray *rows, json_t *(*convert)(const void *row))
{
    json_t *list = json_array();
    for (guint i = 0; i < rows->len; i++)
        json_array_append_new(list, convert(rows->pdata[i]));
    return list;
}

static json_t *json_of_listed_gpu(const void *gpu)
{
    return json_of_gpu(gpu);
}

static json_t *json_of_process(const void *row)
{
    const struct process *process = row;
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "host",
                     json_of_text(process->host), "pid", json_of_known(process->pid), "rank",
                     json_of_known(process->rank), "program", json_of_text(process->program),
                     "framework", json_of_text(process->framework), "cudnn_version",
                     json_of_text(word_for_version(process->cudnn_version)), "libraries",
                     json_of_texts(process->libraries), "gpus",
                     json_of_list(process->gpus, json_of_listed_gpu), "driver_version",
                     json_of_known(process->driver_version), "lifetime_ns",
                     json_of_known(process->lifetime_ns), "cut_short", process->cut_short);
}

static json_t *json_of_function(const void *row)
{
    const struct function_count *function = row;
    return json_pack("{s:o, s:o, s:o}", "function", json_of_text(function->function), "count",
                     json_of_count(function->count), "failed", json_of_count(function->failed));
}

static json_t *json_of_failure(const void *row)
{
    const struct failure_count *failure = row;
    return json_pack("{s:o, s:o, s:o}", "function", json_of_text(failure->function), "status",
                     json_of_text(failure->status), "count", json_of_count(failure->count));
}

static json_t *json_of_bins(const struct distribution *times)
{
    json_t *bins = json_array();
    for (uint32_t i = 0; i < times->bin_count; i++)
        json_array_append_new(bins, json_pack("[o, o]", json_of_count(times->bins[i].count),
                                              json_of_count(times->bins[i].sum)));
    return bins;
}

static json_t *json_of_timing(const struct timing *timing)
{
    const struct distribution *typical = timing_typical(timing);
    if (!typical)
        return json_null();
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:{s:o, s:o, s:o}}", "total",
        json_of_count(timing_total(timing)), "median", json_of_count(distribution_median(typical)),
        "p95", json_of_count(distribution_p95(typical)), "first",
        timing->first.count ? json_of_count(distribution_median(&timing->first)) : json_null(),
        "samples", json_of_count(timing_count(timing)), "bins", "steady",
        json_of_bins(&timing->steady), "first", json_of_bins(&timing->first), "trials",
        json_of_bins(&timing->trials));
}

static json_t *json_of_untimed(const struct op *op)
{
    json_t *untimed = json_object();
    for (int reason = 0; reason < UNTIMED_COUNT; reason++) {
        if (op->untimed[reason])
            json_object_set_new(untimed, untimed_names[reason], json_of_count(op->untimed[reason]));
    }
    return untimed;
}

static json_t *start_row(const struct problem *problem)
{
    return json_pack("{s:o, s:o}", "kind", json_of_text(problem->kind), "problem",
                     json_of_problem(problem));
}

static json_t *json_of_op(const struct op *op, const struct advice *advice)
{
    json_t *row = start_row(&op->problem);
    json_set_choice(row, &op->choice);
    json_object_update_new(
        row, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o}", "count",
                       json_of_count(op->count), "failed", json_of_count(op->failed), "unfinished",
                       json_of_count(op->unfinished), "trials", json_of_count(op->trials),
                       "workspace", json_of_known(op->workspace), "host_ns",
                       json_of_timing(&op->host), "gpu_ns", json_of_timing(&op->gpu), "untimed",
                       json_of_untimed(op), "gpu", json_of_gpu(op->platform.gpu), "cudnn_version",
                       json_of_text(word_for_version(op->platform.cudnn_version)), "framework",
                       json_of_text(op->platform.framework), "mixed_platforms", op->mixed_platforms,
                       "advice", advice_json_of_op(advice, op)));
    return row;
}

static json_t *json_of_candidates(const GArray *candidates)
{
    json_t *list = candidates ? json_array() : json_null();
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
        json_t *row = json_object();
        json_set_choice(row, &candidate->choice);
        json_object_set_new(row, "failure", json_of_text(candidate->failure));
        json_object_set_new(row, "time_ns", json_of_known(candidate->time_ns));
        json_object_set_new(row, "workspace", json_of_known(candidate->workspace));
        json_array_append_new(list, row);
    }
    return list;
}

static json_t *json_of_selection(const void *pointer)
{
    const struct selection *selection = pointer;
    json_t *row = start_row(&selection->problem);
    json_object_update_new(
        row,
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "function", json_of_text(selection->function),
                  "step", json_of_text(selection->step), "count", json_of_count(selection->count),
                  "failed", json_of_count(selection->failed), "host_ns",
                  json_of_timing(&(struct timing){.steady = selection->host}), "candidates",
                  json_of_candidates(selection->candidates)));
    return row;
}

void report_render_json(FILE *out, const struct report *report)
{
    const struct run *run = report->run;
    json_t *ops = json_array();
    for (guint i = 0; i < run->ops->len; i++)
        json_array_append_new(ops, json_of_op(run->ops->pdata[i], report->advice));

    json_t *document = json_object();
    json_object_set_new(document, "schema", json_integer(JSON_SCHEMA));
    json_object_set_new(document, "processes", json_of_list(run->processes, json_of_process));
    json_object_set_new(document, "lost_events", json_of_count(run->lost_events));
    json_object_set_new(document, "warnings", json_of_texts(run->warnings));
    json_object_set_new(document, "caveats", json_of_texts(report->caveats));
    json_object_set_new(document, "range", json_of_text(report->range));
    json_object_set_new(document, "ranges", json_of_texts(run->ranges));
    json_object_set_new(document, "rnn_layers", advice_json_of_layers(report->advice));
    json_object_set_new(document, "ops", ops);
    json_object_set_new(document, "selections", json_of_list(run->selections, json_of_selection));
    json_object_set_new(document, "failures", json_of_list(run->failures, json_of_failure));
    json_object_set_new(document, "calls", json_of_list(run->functions, json_of_function));
    json_print(out, document);
}
