#include "diff/bundling.h"

#include <math.h>

#include "diff/comparison.h"
#include "diff/pairing.h"
#include "diff/statistics.h"

#define MANY_SHAPES 9     /* from here on, a layer is taken as a whole */
#define NEAR_LENGTHS 0.03 /* lengths this close are compared by their time per step */

struct layer {
    const struct problem *problem; /* first, for pair_up(); points to `key` */
    struct problem key;
    GPtrArray *tallies;
};

struct bundler {
    const struct diff *diff;
    GPtrArray *bundles;
    GHashTable *taken; /* the tallies of layers with many shapes */
};

static struct bundle *bundle_new(bool of_layer)
{
    struct bundle *bundle = g_new0(struct bundle, 1);
    bundle->pairs = g_array_sized_new(FALSE, FALSE, sizeof(struct pair), 1);
    bundle->of_layer = of_layer;
    return bundle;
}

static void free_bundle(void *bundle)
{
    g_array_unref(((struct bundle *)bundle)->pairs);
    g_free(bundle);
}

static void add_pair(struct bundle *bundle, const struct tally *before, const struct tally *after)
{
    struct pair pair = {{before, after}};
    g_array_append_val(bundle->pairs, pair);
    bundle->calls[BEFORE] += before ? before->calls : 0;
    bundle->calls[AFTER] += after ? after->calls : 0;
}

static void take_problems(void *before, void *after, void *bundles)
{
    struct bundle *bundle = bundle_new(false);
    add_pair(bundle, before, after);
    g_ptr_array_add(bundles, bundle);
}

/* Lengths that differ by no more than `slack` of the longer are equal. */
static int compare_shapes(const struct tally *left, const struct tally *right, double slack)
{
    const struct rnn_problem *a = &left->problem->rnn, *b = &right->problem->rnn;
    int order = ORDER(a->variable_lengths, b->variable_lengths);
    order = order ? order : ORDER(a->batch, b->batch);
    bool near = fabs((double)a->seq - (double)b->seq) <= slack * (double)MAX(a->seq, b->seq);
    return order || near ? order : ORDER(a->seq, b->seq);
}

static int by_shape(const void *left, const void *right)
{
    return compare_shapes(*(struct tally *const *)left, *(struct tally *const *)right, 0);
}

/* Moves what matches from two sorted lists into the bundle. */
static void match_shapes(struct bundle *bundle, GPtrArray *const lists[SIDES], double slack)
{
    guint at[SIDES] = {0}, kept[SIDES] = {0};
    while (at[BEFORE] < lists[BEFORE]->len || at[AFTER] < lists[AFTER]->len) {
        struct tally *next[SIDES];
        for (int side = 0; side < SIDES; side++)
            next[side] = at[side] < lists[side]->len ? lists[side]->pdata[at[side]] : NULL;
        int order = !next[BEFORE]  ? 1
                    : !next[AFTER] ? -1
                                   : compare_shapes(next[BEFORE], next[AFTER], slack);
        if (order) {
            int side = order < 0 ? BEFORE : AFTER;
            lists[side]->pdata[kept[side]++] = next[side];
        } else {
            add_pair(bundle, next[BEFORE], next[AFTER]);
        }
        at[BEFORE] += order <= 0;
        at[AFTER] += order >= 0;
    }
    for (int side = 0; side < SIDES; side++)
        g_ptr_array_set_size(lists[side], (int)kept[side]);
}

static struct bundle *bundle_layer(GPtrArray *const lists[SIDES])
{
    struct bundle *whole = bundle_new(true);
    for (int side = 0; side < SIDES; side++)
        g_ptr_array_sort(lists[side], by_shape);
    match_shapes(whole, lists, 0);
    match_shapes(whole, lists, NEAR_LENGTHS);
    for (guint i = 0; i < lists[BEFORE]->len; i++)
        add_pair(whole, lists[BEFORE]->pdata[i], NULL);
    for (guint i = 0; i < lists[AFTER]->len; i++)
        add_pair(whole, NULL, lists[AFTER]->pdata[i]);
    return whole;
}

/* The median over a layer's shapes would hide a minority that changed, so those go apart. */
enum part {
    PART_USUAL,
    PART_OTHER_CHOICE,
    PART_SLOWER,
    PART_COUNT,
};

/* For each pair, whether it is surely slower by itself. The caller frees the array. */
static bool *find_slower_shapes(const struct diff *diff, const struct bundle *whole)
{
    guint count = whole->pairs->len;
    bool *slower = g_new(bool, count);
    double *p = g_new(double, count);
    g_autoptr(GPtrArray) tested = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        struct comparison alone = compare_near_pair(bundle_pair(whole, i));
        slower[i] = alone.ratio.median > 1 + diff->options.threshold;
        p[i] = alone.p;
        if (!isnan(p[i]))
            g_ptr_array_add(tested, &p[i]);
    }
    correct_for_comparisons(tested);
    for (guint i = 0; i < count; i++)
        slower[i] &= p[i] < SIGNIFICANCE;
    g_free(p);
    return slower;
}

static enum part part_of(const struct pair *pair, bool slower_than_the_rest)
{
    if (choice_changes(&pair->sides[BEFORE]->choice, &pair->sides[AFTER]->choice))
        return PART_OTHER_CHOICE;
    return slower_than_the_rest ? PART_SLOWER : PART_USUAL;
}

static guint count_whole_pairs(const struct bundle *bundle)
{
    guint count = 0;
    for (guint i = 0; i < bundle->pairs->len; i++)
        count += pair_is_whole(bundle_pair(bundle, i));
    return count;
}

/* A part of a few shapes is better judged shape by shape. */
static void add_part(GPtrArray *bundles, struct bundle *part)
{
    if (part->pairs->len >= MANY_SHAPES || count_whole_pairs(part) < part->pairs->len) {
        g_ptr_array_add(bundles, part);
        return;
    }
    for (guint i = 0; i < part->pairs->len; i++) {
        struct bundle *single = bundle_new(true);
        g_array_append_vals(single->pairs, bundle_pair(part, i), 1);
        g_ptr_array_add(bundles, single);
    }
    free_bundle(part);
}

static void split_layer(struct bundler *bundler, const struct bundle *whole)
{
    const struct diff *diff = bundler->diff;
    bool all_slower = compare_bundle(diff, whole).ratio.median > 1 + diff->options.threshold;
    bool *slower = find_slower_shapes(diff, whole);
    struct bundle *parts[PART_COUNT];
    for (int part = 0; part < PART_COUNT; part++)
        parts[part] = bundle_new(true);

    /* Whole pairs come first. A shape of one side alone joins the part that has the most. */
    enum part largest = PART_USUAL;
    for (guint i = 0; i < whole->pairs->len; i++) {
        const struct pair *pair = bundle_pair(whole, i);
        enum part part = pair_is_whole(pair) ? part_of(pair, slower[i] && !all_slower) : largest;
        g_array_append_vals(parts[part]->pairs, pair, 1);
        largest = parts[part]->pairs->len > parts[largest]->pairs->len ? part : largest;
    }
    g_free(slower);
    guint first = bundler->bundles->len;
    for (int i = 0; i < PART_COUNT; i++)
        add_part(bundler->bundles, parts[(largest + i) % PART_COUNT]);
    struct bundle *leader = bundler->bundles->pdata[first];
    for (int side = 0; side < SIDES; side++)
        leader->calls[side] = whole->calls[side];
}

static void take_layers(void *before, void *after, void *data)
{
    struct bundler *bundler = data;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    GPtrArray *const lists[SIDES] = {before ? ((struct layer *)before)->tallies : none,
                                     after ? ((struct layer *)after)->tallies : none};
    if (MAX(lists[BEFORE]->len, lists[AFTER]->len) < MANY_SHAPES)
        return;
    for (int side = 0; side < SIDES; side++) {
        for (guint i = 0; i < lists[side]->len; i++)
            g_hash_table_add(bundler->taken, lists[side]->pdata[i]);
    }
    struct bundle *whole = bundle_layer(lists);
    split_layer(bundler, whole);
    free_bundle(whole);
}

static void free_layer(void *layer)
{
    g_ptr_array_unref(((struct layer *)layer)->tallies);
    g_free(layer);
}

static GPtrArray *layers_of(const GPtrArray *tallies)
{
    GPtrArray *layers = g_ptr_array_new_with_free_func(free_layer);
    g_autoptr(GHashTable) by_key = g_hash_table_new(problem_hash, problem_equal);
    for (guint i = 0; i < tallies->len; i++) {
        struct tally *tally = tallies->pdata[i];
        if (tally->problem->family != PROBLEM_RNN)
            continue;
        struct problem key;
        problem_layer(&key, tally->problem);
        struct layer *layer = g_hash_table_lookup(by_key, &key);
        if (!layer) {
            layer = g_new(struct layer, 1);
            problem_layer(&layer->key, tally->problem);
            layer->problem = &layer->key;
            layer->tallies = g_ptr_array_new();
            g_hash_table_insert(by_key, &layer->key, layer);
            g_ptr_array_add(layers, layer);
        }
        g_ptr_array_add(layer->tallies, tally);
    }
    return layers;
}

static GPtrArray *not_taken(const GPtrArray *tallies, GHashTable *taken)
{
    GPtrArray *rest = g_ptr_array_new();
    for (guint i = 0; i < tallies->len; i++) {
        if (!g_hash_table_contains(taken, tallies->pdata[i]))
            g_ptr_array_add(rest, tallies->pdata[i]);
    }
    return rest;
}

GPtrArray *bundles_of_tallies(const struct diff *diff, GPtrArray *const tallies[SIDES])
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    struct bundler bundler = {diff, g_ptr_array_new_with_free_func(free_bundle), taken};
    g_autoptr(GPtrArray) layers_before = layers_of(tallies[BEFORE]);
    g_autoptr(GPtrArray) layers_after = layers_of(tallies[AFTER]);
    pair_up((GPtrArray *[]){layers_before, layers_after}, take_layers, &bundler);

    g_autoptr(GPtrArray) rest_before = not_taken(tallies[BEFORE], taken);
    g_autoptr(GPtrArray) rest_after = not_taken(tallies[AFTER], taken);
    pair_up((GPtrArray *[]){rest_before, rest_after}, take_problems, bundler.bundles);
    return bundler.bundles;
}
