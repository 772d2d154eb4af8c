#include "model/op.h"

#include <string.h>

const char *const untimed_names[] = {
    [UNTIMED_NO_DEVICE] = "no_device",
    [UNTIMED_CAPTURED] = "captured",
    [UNTIMED_BACKLOG] = "backlog",
    [UNTIMED_DRIVER_ERROR] = "driver_error",
    [UNTIMED_NOT_COLLECTED] = "not_collected",
};

void op_init(struct op *op, const struct problem *problem, const struct choice *choice,
             const struct platform *platform)
{
    *op = (struct op){.choice = *choice, .platform = *platform, .workspace = VALUE_UNKNOWN};
    memcpy(&op->problem, problem, sizeof *problem);
}

static void note_platform(struct op *op, const struct platform *platform)
{
    if (!op->platform.gpu)
        op->platform.gpu = platform->gpu;
    if (!op->platform.framework)
        op->platform.framework = platform->framework;
    if ((platform->gpu && platform->gpu != op->platform.gpu) ||
        platform->cudnn_version != op->platform.cudnn_version)
        op->mixed_platforms = true;
}

static void timing_add(struct timing *timing, int64_t duration, bool trial, bool first)
{
    if (duration >= 0)
        distribution_add(trial   ? &timing->trials
                         : first ? &timing->first
                                 : &timing->steady,
                         (uint64_t)duration);
}

void op_add(struct op *op, const struct call *call, bool first)
{
    note_platform(op, &call->platform);
    op->count++;
    op->trials += call->trial;
    op->workspace = MAX(op->workspace, call->workspace);
    if (call->failure) {
        op->failed++;
    } else if (call->unfinished) {
        op->unfinished++;
    } else {
        timing_add(&op->host, call->host_ns, call->trial, first);
        timing_add(&op->gpu, call->gpu_ns, call->trial, first);
        op->untimed[call->untimed] += call->gpu_ns < 0;
    }
}

static void timing_merge(struct timing *into, const struct timing *from)
{
    distribution_merge(&into->steady, &from->steady);
    distribution_merge(&into->first, &from->first);
    distribution_merge(&into->trials, &from->trials);
}

void op_merge(struct op *into, const struct op *from)
{
    note_platform(into, &from->platform);
    into->mixed_platforms |= from->mixed_platforms;
    into->count += from->count;
    into->failed += from->failed;
    into->unfinished += from->unfinished;
    into->trials += from->trials;
    for (int reason = 0; reason < UNTIMED_COUNT; reason++)
        into->untimed[reason] += from->untimed[reason];
    into->workspace = MAX(into->workspace, from->workspace);
    timing_merge(&into->host, &from->host);
    timing_merge(&into->gpu, &from->gpu);
}

static void timing_clear(struct timing *timing)
{
    distribution_clear(&timing->steady);
    distribution_clear(&timing->first);
    distribution_clear(&timing->trials);
}

void op_clear(struct op *op)
{
    timing_clear(&op->host);
    timing_clear(&op->gpu);
}

uint64_t timing_count(const struct timing *timing)
{
    return timing->steady.count + timing->first.count + timing->trials.count;
}

uint64_t timing_total(const struct timing *timing)
{
    return timing->steady.total + timing->first.total + timing->trials.total;
}

const struct distribution *timing_typical(const struct timing *timing)
{
    return timing->steady.count   ? &timing->steady
           : timing->first.count  ? &timing->first
           : timing->trials.count ? &timing->trials
                                  : NULL;
}
