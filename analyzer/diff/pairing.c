#include "diff/pairing.h"

#include <inttypes.h>
#include <string.h>

#include "model/words.h"

/* What a round of pairing overlooks. */
enum {
    DTYPE = 1 << 0,
    LAYOUT = 1 << 1,
    PADDING = 1 << 2, /* whether cuDNN pads the input, or it comes padded */
    BATCH = 1 << 3,
    DETAILS = 1 << 4, /* settings that one input format may not know */
    LENGTH = 1 << 5,
    SAME_WORK = DTYPE | LAYOUT | PADDING,
};

static const unsigned rounds[] = {
    0,
    DTYPE,
    LAYOUT,
    SAME_WORK,
    DETAILS,
    BATCH,
    SAME_WORK | DETAILS,
    SAME_WORK | DETAILS | BATCH,
    SAME_WORK | DETAILS | BATCH | LENGTH,
};

/* Unsigned, since the numbers of a saved report may be anything. */
static void absorb_padding(struct dims *x, struct dims *pad, const struct dims *after)
{
    for (int i = 0; i < pad->count && i + 2 < x->count; i++)
        x->at[i + 2] =
            (int64_t)((uint64_t)x->at[i + 2] + (uint64_t)pad->at[i] + (uint64_t)after->at[i]);
    *pad = (struct dims){0};
}

static void relax_rnn(struct rnn_problem *rnn, unsigned overlooked)
{
    if (overlooked & DTYPE)
        rnn->dtype = rnn->math_precision = NULL;
    if (overlooked & BATCH)
        rnn->batch = 0;
    if (overlooked & LENGTH)
        rnn->seq = 0;
    if (overlooked & DETAILS) {
        rnn->math_precision = rnn->bias = NULL;
        rnn->dropout = 0;
        rnn->clip = rnn->training = rnn->variable_lengths = false;
    }
}

static void relax_conv(struct conv_problem *conv, unsigned overlooked)
{
    if (overlooked & DTYPE)
        conv->dtype = conv->compute = NULL;
    if (overlooked & LAYOUT)
        conv->layout = NULL;
    if (overlooked & BATCH)
        conv->x.at[0] = 0;
    if (overlooked & PADDING) {
        absorb_padding(&conv->x, &conv->pad, conv->pad_after.count ? &conv->pad_after : &conv->pad);
        conv->pad_after = (struct dims){0};
        conv->flipped = false;
    }
    if (overlooked & DETAILS)
        conv->compute = conv->fused = NULL;
}

static void relax_layer(struct layer_problem *layer, unsigned overlooked)
{
    if (overlooked & DTYPE)
        layer->dtype = NULL;
    /* Batch normalisation has two modes for the same work, and the layout decides between them. */
    if (overlooked & LAYOUT && layer->mode && g_str_has_prefix(layer->mode, "SPATIAL"))
        layer->mode = word_intern("SPATIAL");
    if (overlooked & LAYOUT)
        layer->layout = NULL;
    if (overlooked & PADDING)
        absorb_padding(&layer->x, &layer->pad, &layer->pad);
    if (overlooked & BATCH)
        layer->x.at[0] = layer->y.at[0] = 0;
}

static struct problem *relax(struct problem *key, const struct problem *problem,
                             unsigned overlooked)
{
    memcpy(key, problem, sizeof *key);
    if (key->family == PROBLEM_RNN)
        relax_rnn(&key->rnn, overlooked);
    else if (key->family == PROBLEM_CONV)
        relax_conv(&key->conv, overlooked);
    else if (key->family == PROBLEM_LAYER)
        relax_layer(&key->layer, overlooked);
    return key;
}

static const struct problem *problem_of(const void *item)
{
    return *(const struct problem *const *)item;
}

/* The items of BEFORE that share a key, the first of them at the head. */
struct waiting {
    struct problem key;
    GSList *links;
};

static GHashTable *index_items(GQueue *items, unsigned overlooked)
{
    GHashTable *index = g_hash_table_new_full(problem_hash, problem_equal, g_free, NULL);
    for (GList *link = items->tail; link; link = link->prev) {
        struct waiting *fresh = g_new0(struct waiting, 1);
        struct waiting *waiting =
            g_hash_table_lookup(index, relax(&fresh->key, problem_of(link->data), overlooked));
        if (waiting)
            g_free(fresh);
        else
            g_hash_table_add(index, waiting = fresh);
        waiting->links = g_slist_prepend(waiting->links, link);
    }
    return index;
}

static void free_links(void *key, void *waiting, void *unused)
{
    (void)key, (void)unused;
    g_slist_free(((struct waiting *)waiting)->links);
}

static void pair_round(GQueue left[SIDES], unsigned overlooked,
                       void (*take)(void *before, void *after, void *data), void *data)
{
    g_autoptr(GHashTable) index = index_items(&left[BEFORE], overlooked);
    for (GList *link = left[AFTER].head, *next; link; link = next) {
        next = link->next;
        struct problem key;
        struct waiting *waiting =
            g_hash_table_lookup(index, relax(&key, problem_of(link->data), overlooked));
        if (!waiting || !waiting->links)
            continue;
        GList *partner = waiting->links->data;
        waiting->links = g_slist_delete_link(waiting->links, waiting->links);
        take(partner->data, link->data, data);
        g_queue_delete_link(&left[BEFORE], partner);
        g_queue_delete_link(&left[AFTER], link);
    }
    g_hash_table_foreach(index, free_links, NULL);
}

void pair_up(GPtrArray *const items[SIDES], void (*take)(void *before, void *after, void *data),
             void *data)
{
    GQueue left[SIDES] = {G_QUEUE_INIT, G_QUEUE_INIT};
    for (int side = 0; side < SIDES; side++) {
        for (guint i = 0; i < items[side]->len; i++)
            g_queue_push_tail(&left[side], items[side]->pdata[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rounds) && left[BEFORE].head && left[AFTER].head; i++)
        pair_round(left, rounds[i], take, data);
    while (left[BEFORE].head)
        take(g_queue_pop_head(&left[BEFORE]), NULL, data);
    while (left[AFTER].head)
        take(NULL, g_queue_pop_head(&left[AFTER]), data);
}

/* Empty if it is unknown. */
static struct phrase phrase_field(const struct problem *problem, const struct problem_field *field)
{
    const void *value = (const char *)problem + field->offset;
    struct phrase phrase = {""};
    const char *text = NULL;
    if (field->type == FIELD_DIMS && ((const struct dims *)value)->count)
        return phrase_dims(value);
    if (field->type == FIELD_INTEGER && *(const int64_t *)value >= 0)
        g_snprintf(phrase.text, sizeof phrase.text, "%" PRId64, *(const int64_t *)value);
    else if (field->type == FIELD_REAL && *(const double *)value >= 0)
        g_snprintf(phrase.text, sizeof phrase.text, "%g", *(const double *)value);
    else if (field->type == FIELD_FLAG)
        text = *(const bool *)value ? "yes" : "no";
    else if (field->type == FIELD_TEXT)
        text = *(const char *const *)value;
    /* For these, nothing is a value. */
    if (!text && (strcmp(field->name, "fused") == 0 || field->type == FIELD_DIMS))
        text = "none";
    if (text)
        g_strlcpy(phrase.text, text, sizeof phrase.text);
    return phrase;
}

static bool field_differs(const struct problem *before, const struct problem *after,
                          const struct problem_field *field)
{
    return problem_compare_field(before, after, field) && *phrase_field(before, field).text &&
           *phrase_field(after, field).text;
}

/* Time follows these, so with one of them unknown, a change of time may be a change of work. */
static bool lacks_a_size(const struct problem *problem)
{
    const struct rnn_problem *rnn = &problem->rnn;
    return problem->family == PROBLEM_UNKNOWN ||
           (problem->family == PROBLEM_RNN && (rnn->hidden < 0 || rnn->input < 0 ||
                                               rnn->batch < 0 || rnn->seq < 0 || rnn->layers < 0));
}

bool problems_same_work(const struct problem *before, const struct problem *after)
{
    if (lacks_a_size(before) || lacks_a_size(after))
        return false;
    struct problem a, b;
    relax(&a, before, SAME_WORK);
    relax(&b, after, SAME_WORK);
    for (const struct problem_field *field = problem_fields(a.family); field->name; field++) {
        if (field_differs(&a, &b, field))
            return false;
    }
    return true;
}

static void list_difference(GPtrArray *names, GString *text, const char *name, const char *before,
                            const char *after)
{
    g_string_append_printf(text, "%s%s %s -> %s", names->len ? ", " : "", name, before, after);
    g_ptr_array_add(names, (void *)name);
}

static int64_t batch_of(const struct problem *problem)
{
    return problem->family == PROBLEM_RNN    ? problem->rnn.batch
           : problem->family == PROBLEM_CONV ? problem->conv.x.at[0]
                                             : problem->layer.x.at[0];
}

void problems_list_differences(const struct problem *before, const struct problem *after,
                               GPtrArray *names, GString *text)
{
    if (batch_of(before) != batch_of(after) && batch_of(before) >= 0 && batch_of(after) >= 0)
        list_difference(names, text, "batch", phrase_count((uint64_t)batch_of(before)).text,
                        phrase_count((uint64_t)batch_of(after)).text);
    struct problem a, b;
    relax(&a, before, BATCH);
    relax(&b, after, BATCH);
    for (const struct problem_field *field = problem_fields(a.family); field->name; field++) {
        if (field_differs(&a, &b, field))
            list_difference(names, text, field->name, phrase_field(before, field).text,
                            phrase_field(after, field).text);
    }
}
