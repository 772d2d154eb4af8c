#include "model/caveats.h"

#include "model/libraries.h"
#include "model/phrase.h"

#define ADD(caveats, ...) g_ptr_array_add(caveats, g_strdup_printf(__VA_ARGS__))

static void add_process_caveats(GPtrArray *caveats, const struct run *run)
{
    uint64_t cut_short = 0, logged = 0;
    char *mix = NULL;
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        cut_short += process->cut_short;
        logged += process->logged;
        mix = mix ? mix : libraries_describe_mix(process->libraries);
    }
    if (logged && logged == run->processes->len)
        ADD(caveats, "This comes from cuDNN's API log, which holds no durations and seldom says "
                     "whether a call succeeded. Its counts can include cuDNN's calls to itself.");
    else if (logged)
        ADD(caveats,
            "Times leave out %s known only from cuDNN's API log, which holds none. "
            "A log's counts can include cuDNN's calls to itself.",
            phrase_counted(logged, "process").text);
    if (mix)
        g_ptr_array_add(caveats, mix);
    if (cut_short)
        ADD(caveats,
            "%s crashed, got killed or outlived the recording, so call counts may be too low.",
            phrase_counted(cut_short, "process").text);
}

static void add_unfinished(GPtrArray *caveats, const struct run *run)
{
    uint64_t count = 0;
    const struct op *example = NULL;
    for (guint i = 0; i < run->ops->len; i++) {
        const struct op *op = run->ops->pdata[i];
        count += op->unfinished;
        example = op->unfinished ? op : example;
    }
    if (!example)
        return;
    g_autofree char *shape = phrase_problem(&example->problem, NULL);
    ADD(caveats, "%s began with no sign of an end%s %s, %s.",
        phrase_counted(count, "operation").text, count == 1 ? ":" : ", among them",
        example->problem.kind, shape);
}

static void add_untimed(GPtrArray *caveats, const struct run *run)
{
    static const char *const reasons[UNTIMED_COUNT] = {
        [UNTIMED_NO_DEVICE] = "there was no CUDA context to time in",
        [UNTIMED_CAPTURED] = "captured into a CUDA graph, whose replays make no cuDNN calls and so "
                             "are not in the trace",
        [UNTIMED_BACKLOG] = "too many timings were waiting for the GPU",
        [UNTIMED_DRIVER_ERROR] = "the driver refused an event, or memory ran out",
        [UNTIMED_NOT_COLLECTED] = "not known to have finished when its handle, its context or the "
                                  "recording ended",
    };
    for (int reason = 0; reason < UNTIMED_COUNT; reason++) {
        uint64_t count = 0;
        for (guint i = 0; i < run->ops->len; i++)
            count += ((const struct op *)run->ops->pdata[i])->untimed[reason];
        if (count)
            ADD(caveats, "No GPU time for %s: %s.", phrase_counted(count, "operation").text,
                reasons[reason]);
    }
}

GPtrArray *caveats_of_run(const struct run *run)
{
    GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < run->warnings->len; i++)
        g_ptr_array_add(caveats, g_strdup(run->warnings->pdata[i]));
    if (!run->processes->len && !run->ops->len && !run->warnings->len)
        ADD(caveats, "No cuDNN calls were recorded. Either the program made none, or the shim was "
                     "not preloaded into it; 'dnntrace doctor -- COMMAND' tells which.");
    if (run->lost_events)
        ADD(caveats,
            "LTTng lost %s, so counts and totals are too low. Events came faster than the disk "
            "took them: record to a local disk, with more room in /dev/shm.",
            phrase_counted(run->lost_events, "event").text);
    add_process_caveats(caveats, run);
    add_unfinished(caveats, run);
    add_untimed(caveats, run);
    return caveats;
}
