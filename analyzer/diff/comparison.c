#include "diff/comparison.h"

#include <math.h>

#include "diff/statistics.h"

#define UNIT 1e9       /* a ratio of 1, in a distribution */
#define LEAST_SHAPES 6 /* with fewer, a sign test cannot be significant */

static void add_ratio(struct distribution *ratios, double ratio)
{
    distribution_add(ratios, (uint64_t)(fmin(ratio, 1e4) * UNIT));
}

static struct estimate scaled(struct estimate estimate, double factor)
{
    return (struct estimate){estimate.samples, estimate.median * factor, estimate.low * factor,
                             estimate.high * factor};
}

/* What a time of that side is multiplied by to stand for the length that AFTER ran. */
static double length_factor(const struct pair *pair, enum diff_side side)
{
    const struct problem *own = pair->sides[side]->problem;
    if (own->family != PROBLEM_RNN || own->rnn.seq <= 0)
        return 1;
    return (double)pair->sides[AFTER]->problem->rnn.seq / (double)own->rnn.seq;
}

static struct comparison compare_samples(const struct distribution *before,
                                         const struct distribution *after)
{
    struct comparison result = {.times = {estimate_median(before), estimate_median(after)}};
    result.ratio = estimate_ratio(&result.times[BEFORE], &result.times[AFTER]);
    result.p = result.ratio.samples >= LEAST_SAMPLES ? rank_test(before, after) : NAN;
    return result;
}

static struct comparison compare_pair(const struct pair *pair)
{
    static const struct distribution none;
    return compare_samples(pair->sides[BEFORE] ? &pair->sides[BEFORE]->samples : &none,
                           pair->sides[AFTER] ? &pair->sides[AFTER]->samples : &none);
}

struct comparison compare_near_pair(const struct pair *pair)
{
    struct comparison result = compare_pair(pair);
    if (pair_is_whole(pair))
        result.ratio = scaled(result.ratio, 1 / length_factor(pair, BEFORE));
    return result;
}

static bool has_samples(const struct pair *pair)
{
    return pair_is_whole(pair) && pair->sides[BEFORE]->samples.total &&
           pair->sides[AFTER]->samples.total;
}

static double median_of(const struct pair *pair, enum diff_side side)
{
    return (double)distribution_median(&pair->sides[side]->samples) * length_factor(pair, side);
}

/* Each shape is a sample: the ratio of its two medians. */
static void compare_shapes(struct comparison *result, const struct bundle *bundle)
{
    struct distribution ratios = {0};
    uint64_t up = 0, down = 0;
    for (guint i = 0; i < bundle->pairs->len; i++) {
        const struct pair *pair = bundle_pair(bundle, i);
        if (!has_samples(pair))
            continue;
        double ratio = median_of(pair, AFTER) / median_of(pair, BEFORE);
        add_ratio(&ratios, ratio);
        up += ratio > 1;
        down += ratio < 1;
    }
    result->ratio = scaled(estimate_median(&ratios), 1 / UNIT);
    result->p = ratios.count >= LEAST_SHAPES ? sign_test(up, down) : NAN;
    distribution_clear(&ratios);
}

/* The shape's mean time in the runs of both sides, so that it favours neither. */
static double yardstick(const struct pair *pair)
{
    double total = 0, count = 0;
    for (int side = 0; side < SIDES; side++) {
        total += (double)pair->sides[side]->samples.total * length_factor(pair, side);
        count += (double)pair->sides[side]->samples.count;
    }
    return total / count;
}

/* Adds the median, over the shapes of one run, of each one's time against its yardstick. */
static void add_run(struct distribution *runs, const struct bundle *bundle, enum diff_side side,
                    guint run)
{
    struct distribution shapes = {0};
    for (guint i = 0; i < bundle->pairs->len; i++) {
        const struct pair *pair = bundle_pair(bundle, i);
        double median = has_samples(pair) ? pair->sides[side]->run_medians[run] : 0;
        if (median > 0)
            add_ratio(&shapes, median * length_factor(pair, side) / yardstick(pair));
    }
    if (shapes.count)
        distribution_add(runs, distribution_median(&shapes));
    distribution_clear(&shapes);
}

static void compare_runs(struct comparison *result, const struct diff *diff,
                         const struct bundle *bundle)
{
    struct distribution runs[SIDES] = {{0}};
    for (int side = 0; side < SIDES; side++) {
        for (guint run = 0; run < diff->inputs[side]->len; run++)
            add_run(&runs[side], bundle, side, run);
    }
    struct comparison relative = compare_samples(&runs[BEFORE], &runs[AFTER]);
    result->ratio = relative.ratio;
    result->p = relative.p;
    for (int side = 0; side < SIDES; side++)
        distribution_clear(&runs[side]);
}

/* The time of the middle shape. Shapes differ by design, so their spread is no interval. */
static struct estimate middle_shape(const struct bundle *bundle, enum diff_side side,
                                    bool only_compared)
{
    struct distribution medians = {0};
    for (guint i = 0; i < bundle->pairs->len; i++) {
        const struct pair *pair = bundle_pair(bundle, i);
        const struct tally *tally = pair->sides[side];
        if (only_compared ? has_samples(pair) : tally && tally->samples.count)
            distribution_add(&medians, distribution_median(&tally->samples));
    }
    struct estimate estimate = estimate_median(&medians);
    estimate.low = estimate.high = NAN;
    distribution_clear(&medians);
    return estimate;
}

struct comparison compare_bundle(const struct diff *diff, const struct bundle *bundle)
{
    if (bundle->pairs->len == 1)
        return (bundle->of_layer ? compare_near_pair : compare_pair)(bundle_pair(bundle, 0));
    struct comparison result;
    if (diff->by_runs)
        compare_runs(&result, diff, bundle);
    else
        compare_shapes(&result, bundle);
    for (int side = 0; side < SIDES; side++)
        result.times[side] = middle_shape(bundle, side, result.ratio.samples > 0);
    return result;
}
