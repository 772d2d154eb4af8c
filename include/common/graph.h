/*
 * How the operations of a graph become one kind and one line of text: one set of rules, so that
 * traces and API logs agree. Nothing here allocates, since it runs inside the traced program.
 */
#ifndef COMMON_GRAPH_H
#define COMMON_GRAPH_H

#include <stdio.h>

#include "common/names.h"
#include "common/trace.h"
#include "dnn_types.h"

#define GRAPH_OPERATION(name) CUDNN_BACKEND_OPERATION_##name##_DESCRIPTOR
#define GRAPH_ATTR(name) CUDNN_ATTR_OPERATION_##name
#define GRAPH_TEXT_SIZE 200

/* What an operation makes of a graph that it leads. Its x, w and y are 0 or null where absent. */
struct graph_role {
    int type;
    const char *kind;
    const char *labels[3]; /* of its x, w and y in an API log */
    int operands[3];       /* the attributes that hold them */
    int convolution;       /* the attribute that holds its convolution descriptor, or 0 */
};

/* What the rules ask of one operation. */
struct graph_operation {
    int type;              /* may be VALUE_UNKNOWN */
    const char *type_name; /* the enumerator, or null */
    int64_t mode;          /* of a pointwise operation, a norm or a resampling */
    bool per_channel;      /* of its w, by graph_is_per_channel() */
};

/* What the operations so far say of the kind. All zeros before the first. */
struct graph_tally {
    const struct graph_role *lead;
    int products;
    bool softmax;
};

static inline const struct graph_role *graph_role_of(int type)
{
    /* The most telling first. */
    static const struct graph_role roles[] = {
        {GRAPH_OPERATION(SDPA_FWD),
         "attention_forward",
         {"qDesc", "kDesc", "oDesc"},
         {GRAPH_ATTR(SDPA_FWD_QDESC), GRAPH_ATTR(SDPA_FWD_KDESC), GRAPH_ATTR(SDPA_FWD_ODESC)},
         0},
        {GRAPH_OPERATION(SDPA_BWD),
         "attention_backward",
         {"qDesc", "kDesc", "oDesc"},
         {GRAPH_ATTR(SDPA_BWD_QDESC), GRAPH_ATTR(SDPA_BWD_KDESC), GRAPH_ATTR(SDPA_BWD_ODESC)},
         0},
        {GRAPH_OPERATION(CONVOLUTION_FORWARD),
         "conv_forward",
         {"xDesc", "wDesc", "yDesc"},
         {GRAPH_ATTR(CONVOLUTION_FORWARD_X), GRAPH_ATTR(CONVOLUTION_FORWARD_W),
          GRAPH_ATTR(CONVOLUTION_FORWARD_Y)},
         GRAPH_ATTR(CONVOLUTION_FORWARD_CONV_DESC)},
        {GRAPH_OPERATION(CONVOLUTION_BACKWARD_DATA),
         "conv_backward_data",
         {"dxDesc", "wDesc", "dyDesc"},
         {GRAPH_ATTR(CONVOLUTION_BWD_DATA_DX), GRAPH_ATTR(CONVOLUTION_BWD_DATA_W),
          GRAPH_ATTR(CONVOLUTION_BWD_DATA_DY)},
         GRAPH_ATTR(CONVOLUTION_BWD_DATA_CONV_DESC)},
        {GRAPH_OPERATION(CONVOLUTION_BACKWARD_FILTER),
         "conv_backward_filter",
         {"xDesc", "dwDesc", "dyDesc"},
         {GRAPH_ATTR(CONVOLUTION_BWD_FILTER_X), GRAPH_ATTR(CONVOLUTION_BWD_FILTER_DW),
          GRAPH_ATTR(CONVOLUTION_BWD_FILTER_DY)},
         GRAPH_ATTR(CONVOLUTION_BWD_FILTER_CONV_DESC)},
        {GRAPH_OPERATION(MATMUL),
         "matmul",
         {"aDesc", "bDesc", "cDesc"},
         {GRAPH_ATTR(MATMUL_ADESC), GRAPH_ATTR(MATMUL_BDESC), GRAPH_ATTR(MATMUL_CDESC)},
         0},
        {GRAPH_OPERATION(NORM_FORWARD), "norm_forward", {"xDesc"}, {GRAPH_ATTR(NORM_FWD_XDESC)}, 0},
        {GRAPH_OPERATION(NORM_BACKWARD),
         "norm_backward",
         {"xDesc"},
         {GRAPH_ATTR(NORM_BWD_XDESC)},
         0},
        {GRAPH_OPERATION(RESAMPLE_FWD),
         "resample_forward",
         {"xDesc", NULL, "yDesc"},
         {GRAPH_ATTR(RESAMPLE_FWD_XDESC), 0, GRAPH_ATTR(RESAMPLE_FWD_YDESC)},
         0},
        {GRAPH_OPERATION(RESAMPLE_BWD),
         "resample_backward",
         {"dxDesc", NULL, "dyDesc"},
         {GRAPH_ATTR(RESAMPLE_BWD_DXDESC), 0, GRAPH_ATTR(RESAMPLE_BWD_DYDESC)},
         0},
        {GRAPH_OPERATION(SOFTMAX), "softmax_forward", {"xDesc"}, {GRAPH_ATTR(SOFTMAX_XDESC)}, 0},
        {GRAPH_OPERATION(REDUCTION),
         "reduce_tensor",
         {"xDesc", NULL, "yDesc"},
         {GRAPH_ATTR(REDUCTION_XDESC), 0, GRAPH_ATTR(REDUCTION_YDESC)},
         0},
        {GRAPH_OPERATION(POINTWISE),
         "pointwise",
         {"xDesc", "bDesc"},
         {GRAPH_ATTR(POINTWISE_XDESC), GRAPH_ATTR(POINTWISE_BDESC)},
         0},
        {VALUE_UNKNOWN, "graph", {NULL}, {0}, 0},
    };
    const struct graph_role *role = roles;
    while (role->type != type && role->type != VALUE_UNKNOWN)
        role++;
    return role;
}

/* Whether a tensor of images has one value for each channel, as a bias does. */
static inline bool graph_is_per_channel(int rank, const int64_t *dims)
{
    bool per_channel = rank >= 4;
    for (int i = 0; i < rank; i++)
        per_channel &= i == 1 || dims[i] == 1;
    return per_channel;
}

/* Counts the graph's next operation. True if that now leads, and so gives the graph its shape. */
static inline bool graph_count(struct graph_tally *tally, struct graph_operation operation)
{
    tally->products += operation.type == GRAPH_OPERATION(MATMUL);
    tally->softmax |=
        operation.type == GRAPH_OPERATION(SOFTMAX) ||
        (operation.type == GRAPH_OPERATION(POINTWISE) && operation.mode == CUDNN_POINTWISE_EXP);
    const struct graph_role *role = graph_role_of(operation.type);
    if (tally->lead && tally->lead <= role)
        return false;
    tally->lead = role;
    return true;
}

/* Attention may be spelled out: products with a softmax among them, and more of them backward. */
static inline const char *graph_kind(const struct graph_tally *tally)
{
    if (tally->lead->convolution || !tally->softmax || tally->products < 2)
        return tally->lead->kind;
    return tally->products == 2 ? "attention_forward" : "attention_backward";
}

/* Null if the operation has no mode, or one that no known cuDNN has. */
static inline const char *graph_mode_name(struct graph_operation operation)
{
    int mode = operation.mode == (int)operation.mode ? (int)operation.mode : VALUE_UNKNOWN;
    switch (operation.type) {
    case GRAPH_OPERATION(POINTWISE):
        if (mode == CUDNN_POINTWISE_ADD && operation.per_channel)
            return "bias";
        return dnn_strip(dnn_enum_name(cudnnPointwiseMode_t_names, 0, mode), "CUDNN_POINTWISE_");
    case GRAPH_OPERATION(NORM_FORWARD):
    case GRAPH_OPERATION(NORM_BACKWARD):
        return dnn_strip(dnn_enum_name(cudnnBackendNormMode_t_names, 0, mode), "CUDNN_");
    case GRAPH_OPERATION(RESAMPLE_FWD):
        return dnn_strip(dnn_enum_name(cudnnResampleMode_t_names, 0, mode), "CUDNN_RESAMPLE_");
    default:
        return NULL;
    }
}

/* Adds the operation to a list such as "matmul+add", which ends in "..." once it is full. */
static inline void graph_list(char text[GRAPH_TEXT_SIZE], struct graph_operation operation)
{
    static const char *const endings[] = {"_DESCRIPTOR", "_FWD"};
    const char *name = graph_mode_name(operation);
    if (!name)
        name = operation.type_name ? dnn_strip(operation.type_name, "CUDNN_BACKEND_OPERATION_")
                                   : "unknown";
    size_t length = strnlen(name, GRAPH_TEXT_SIZE), used = strlen(text);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && strncmp(name + length - ending, endings[i], ending) == 0)
            length -= ending;
    }
    snprintf(text + used, GRAPH_TEXT_SIZE - used, "%s%.*s", used ? "+" : "", (int)length, name);
    for (char *at = text + used; *at; at++)
        *at = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at; /* whatever the locale */
    if (strlen(text) == GRAPH_TEXT_SIZE - 1)
        memcpy(text + GRAPH_TEXT_SIZE - sizeof "...", "...", sizeof "...");
}

#endif
