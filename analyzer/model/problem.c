#include "model/problem.h"

#include <glib.h>
#include <string.h>

#include "model/words.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a member's path cannot be bracketed */
#define FIELD(family, name, type) #name, FIELD_##type, offsetof(struct problem, family.name)

static const struct problem_field rnn_fields[] = {
    {FIELD(rnn, cell, TEXT)},
    {FIELD(rnn, dtype, TEXT)},
    {FIELD(rnn, hidden, INTEGER)},
    {FIELD(rnn, input, INTEGER)},
    {FIELD(rnn, batch, INTEGER)},
    {FIELD(rnn, seq, INTEGER)},
    {FIELD(rnn, layers, INTEGER)},
    {FIELD(rnn, bidirectional, FLAG)},
    {FIELD(rnn, variable_lengths, FLAG)},
    {FIELD(rnn, proj, INTEGER)},
    {FIELD(rnn, training, FLAG)},
    {FIELD(rnn, math_precision, TEXT)},
    {FIELD(rnn, bias, TEXT)},
    {FIELD(rnn, dropout, REAL)},
    {FIELD(rnn, clip, FLAG)},
    {FIELD(rnn, skip_input, FLAG)},
    {0},
};

static const struct problem_field conv_fields[] = {
    {FIELD(conv, dtype, TEXT)},
    {FIELD(conv, x, DIMS)},
    {FIELD(conv, w, DIMS)},
    {FIELD(conv, pad, DIMS)},
    {FIELD(conv, stride, DIMS)},
    {FIELD(conv, dilation, DIMS)},
    {FIELD(conv, groups, INTEGER)},
    {FIELD(conv, layout, TEXT)},
    {FIELD(conv, compute, TEXT)},
    {FIELD(conv, pad_after, DIMS)},
    {FIELD(conv, flipped, FLAG)},
    {FIELD(conv, fused, TEXT)},
    {0},
};

static const struct problem_field layer_fields[] = {
    {FIELD(layer, dtype, TEXT)},  {FIELD(layer, mode, TEXT)},   {FIELD(layer, x, DIMS)},
    {FIELD(layer, w, DIMS)},      {FIELD(layer, y, DIMS)},      {FIELD(layer, pad, DIMS)},
    {FIELD(layer, stride, DIMS)}, {FIELD(layer, layout, TEXT)}, {0},
};

const struct problem_field *problem_fields(enum problem_family family)
{
    static const struct problem_field none[] = {{0}};
    static const struct problem_field *const fields[] = {[PROBLEM_UNKNOWN] = none,
                                                         [PROBLEM_RNN] = rnn_fields,
                                                         [PROBLEM_CONV] = conv_fields,
                                                         [PROBLEM_LAYER] = layer_fields};
    return fields[family];
}

void problem_init(struct problem *problem, const char *kind, enum problem_family family)
{
    memset(problem, 0, sizeof *problem);
    problem->kind = word_intern(kind);
    problem->family = family;
}

enum problem_family problem_family_of_kind(const char *kind)
{
    return strncmp(kind, "rnn_", 4) == 0    ? PROBLEM_RNN
           : strncmp(kind, "conv_", 5) == 0 ? PROBLEM_CONV
                                            : PROBLEM_LAYER;
}

double problem_dropout(double rate)
{
    return rate >= 0 && rate <= 1 ? (double)(int64_t)(rate * 1e6 + 0.5) / 1e6 : VALUE_UNKNOWN;
}

/* The bytes that can be other than zero; hashing is on the path of every event. */
static size_t used_size(const struct problem *problem)
{
    return problem->family == PROBLEM_RNN ? offsetof(struct problem, rnn) + sizeof problem->rnn
                                          : sizeof *problem;
}

unsigned problem_hash(const void *problem)
{
    uint64_t hash = 0, word;
    for (size_t at = 0, size = used_size(problem); at < size; at += sizeof word) {
        memcpy(&word, (const char *)problem + at, sizeof word);
        if (word)
            hash = ((hash ^ hash >> 29) + word + at) * 0x9e3779b97f4a7c15;
    }
    return (unsigned)(hash >> 32);
}

int problem_equal(const void *left, const void *right)
{
    return memcmp(left, right, used_size(left)) == 0;
}

static int compare_dims(const struct dims *left, const struct dims *right)
{
    for (int i = 0; i < left->count && i < right->count; i++) {
        if (left->at[i] != right->at[i])
            return ORDER(left->at[i], right->at[i]);
    }
    return ORDER(left->count, right->count);
}

int problem_compare_field(const struct problem *left, const struct problem *right,
                          const struct problem_field *field)
{
    const void *a = (const char *)left + field->offset, *b = (const char *)right + field->offset;
    switch (field->type) {
    case FIELD_TEXT:
        return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
    case FIELD_INTEGER:
        return ORDER(*(const int64_t *)a, *(const int64_t *)b);
    case FIELD_REAL:
        return ORDER(*(const double *)a, *(const double *)b);
    case FIELD_FLAG:
        return ORDER(*(const bool *)a, *(const bool *)b);
    case FIELD_DIMS:
        return compare_dims(a, b);
    }
    return 0;
}

int problem_compare(const struct problem *left, const struct problem *right)
{
    int order = strcmp(left->kind, right->kind);
    if (!order)
        order = ORDER(left->family, right->family);
    for (const struct problem_field *field = problem_fields(left->family); !order && field->name;
         field++)
        order = problem_compare_field(left, right, field);
    return order;
}

unsigned choice_hash(const struct choice *choice)
{
    return (GPOINTER_TO_UINT(choice->algo) * 1021 + GPOINTER_TO_UINT(choice->knobs)) * 31 +
           GPOINTER_TO_UINT(choice->math_type);
}

bool choice_equal(const struct choice *left, const struct choice *right)
{
    return left->algo == right->algo && left->knobs == right->knobs &&
           left->math_type == right->math_type;
}

int choice_compare(const struct choice *left, const struct choice *right)
{
    int order = g_strcmp0(left->algo, right->algo);
    order = order ? order : g_strcmp0(left->knobs, right->knobs);
    return order ? order : g_strcmp0(left->math_type, right->math_type);
}

void problem_layer(struct problem *layer, const struct problem *problem)
{
    memcpy(layer, problem, sizeof *layer);
    if (layer->family == PROBLEM_RNN) {
        layer->rnn.batch = layer->rnn.seq = 0;
        layer->rnn.variable_lengths = false;
    }
}
