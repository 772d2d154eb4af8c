#include "graph/summary.h"

#include <stdio.h>
#include <string.h>

#include "common/names.h"
#include "state/layer.h"
#include "state/tensor.h"

#define OPERATION(name) CUDNN_BACKEND_OPERATION_##name##_DESCRIPTOR
#define ATTR(name) CUDNN_ATTR_OPERATION_##name

/* The operations that can give a graph its kind, the most telling first. */
static const struct role {
    int type;
    const char *kind;
    int operands[3]; /* x, w, y */
    int settings;
} roles[] = {
    {OPERATION(SDPA_FWD),
     "attention_forward",
     {ATTR(SDPA_FWD_QDESC), ATTR(SDPA_FWD_KDESC), ATTR(SDPA_FWD_ODESC)},
     0},
    {OPERATION(SDPA_BWD),
     "attention_backward",
     {ATTR(SDPA_BWD_QDESC), ATTR(SDPA_BWD_KDESC), ATTR(SDPA_BWD_ODESC)},
     0},
    {OPERATION(CONVOLUTION_FORWARD),
     "conv_forward",
     {ATTR(CONVOLUTION_FORWARD_X), ATTR(CONVOLUTION_FORWARD_W), ATTR(CONVOLUTION_FORWARD_Y)},
     ATTR(CONVOLUTION_FORWARD_CONV_DESC)},
    {OPERATION(CONVOLUTION_BACKWARD_DATA),
     "conv_backward_data",
     {ATTR(CONVOLUTION_BWD_DATA_DX), ATTR(CONVOLUTION_BWD_DATA_W), ATTR(CONVOLUTION_BWD_DATA_DY)},
     ATTR(CONVOLUTION_BWD_DATA_CONV_DESC)},
    {OPERATION(CONVOLUTION_BACKWARD_FILTER),
     "conv_backward_filter",
     {ATTR(CONVOLUTION_BWD_FILTER_X), ATTR(CONVOLUTION_BWD_FILTER_DW),
      ATTR(CONVOLUTION_BWD_FILTER_DY)},
     ATTR(CONVOLUTION_BWD_FILTER_CONV_DESC)},
    {OPERATION(MATMUL), "matmul", {ATTR(MATMUL_ADESC), ATTR(MATMUL_BDESC), ATTR(MATMUL_CDESC)}, 0},
    {OPERATION(NORM_FORWARD), "norm_forward", {ATTR(NORM_FWD_XDESC)}, 0},
    {OPERATION(NORM_BACKWARD), "norm_backward", {ATTR(NORM_BWD_XDESC)}, 0},
    {OPERATION(RESAMPLE_FWD),
     "resample_forward",
     {ATTR(RESAMPLE_FWD_XDESC), 0, ATTR(RESAMPLE_FWD_YDESC)},
     0},
    {OPERATION(RESAMPLE_BWD),
     "resample_backward",
     {ATTR(RESAMPLE_BWD_DXDESC), 0, ATTR(RESAMPLE_BWD_DYDESC)},
     0},
    {OPERATION(SOFTMAX), "softmax_forward", {ATTR(SOFTMAX_XDESC)}, 0},
    {OPERATION(REDUCTION), "reduce_tensor", {ATTR(REDUCTION_XDESC), 0, ATTR(REDUCTION_YDESC)}, 0},
    {OPERATION(POINTWISE), "pointwise", {ATTR(POINTWISE_XDESC), ATTR(POINTWISE_BDESC)}, 0},
    {VALUE_UNKNOWN, "graph", {0}, 0},
};

static const struct role *role_of(int type)
{
    const struct role *role = roles;
    while (role->type != type && role->type != VALUE_UNKNOWN)
        role++;
    return role;
}

const int *summary_operands(int operation_type)
{
    return role_of(operation_type)->operands;
}

int summary_settings(int operation_type)
{
    return role_of(operation_type)->settings;
}

static struct extent extent_in(const struct node *node, int name)
{
    const struct attribute *attribute = node_numbers(node, name);
    struct extent extent = {0};
    for (; attribute && attribute->count <= TRACE_MAX_DIMS && extent.count < attribute->count;
         extent.count++)
        extent.at[extent.count] = attribute->values[extent.count].number;
    return extent;
}

/* With the lanes of a vectorised dimension counted in, as the legacy API counts them. */
static struct extent dims_of(const struct node *tensor)
{
    struct extent dims = extent_in(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS);
    int64_t lanes = node_number(tensor, CUDNN_ATTR_TENSOR_VECTOR_COUNT);
    int64_t axis = node_number(tensor, CUDNN_ATTR_TENSOR_VECTORIZED_DIMENSION);
    if (lanes > 1 && axis >= 0 && axis < dims.count)
        dims.at[axis] = (int64_t)((uint64_t)dims.at[axis] * (uint64_t)lanes);
    return dims;
}

/* Early users of the API gave tensors a dimension for the group; it goes into the channels. */
static void fold(struct extent *extent, uint32_t at, bool multiply)
{
    uint64_t outer = multiply ? (uint64_t)extent->at[at] : 1;
    memmove(&extent->at[at], &extent->at[at + 1], (--extent->count - at) * sizeof *extent->at);
    extent->at[at] = (int64_t)((uint64_t)extent->at[at] * outer);
}

static unsigned layouts_of(const struct node *tensor, bool grouped)
{
    struct extent dims = extent_in(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS);
    struct extent strides = extent_in(tensor, CUDNN_ATTR_TENSOR_STRIDES);
    if (node_number(tensor, CUDNN_ATTR_TENSOR_VECTOR_COUNT) > 1)
        return FITS(LAYOUT_NCHW_VECT_C);
    if (dims.count < 3 || strides.count != dims.count)
        return 0;
    if (grouped) {
        fold(&dims, 1, true);
        fold(&strides, 1, false);
    }
    return layouts_fitting((int)dims.count, dims.at, strides.at);
}

static void read_convolution(struct shape *shape, const struct node *conv,
                             const struct node *const tensors[3])
{
    shape->compute = (int32_t)node_number(conv, CUDNN_ATTR_CONVOLUTION_COMP_TYPE);
    shape->flipped = node_number(conv, CUDNN_ATTR_CONVOLUTION_CONV_MODE) == CUDNN_CONVOLUTION;
    shape->pad = extent_in(conv, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
    shape->stride = extent_in(conv, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
    shape->dilation = extent_in(conv, CUDNN_ATTR_CONVOLUTION_DILATIONS);
    struct extent after = extent_in(conv, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS);
    if (memcmp(after.at, shape->pad.at, sizeof after.at) != 0)
        shape->pad_after = after;

    uint32_t rank = shape->pad.count;
    bool grouped = shape->x.count == rank + 3 && shape->w.count == rank + 3;
    if (grouped) {
        fold(&shape->x, 1, true);
        fold(&shape->w, 0, true);
    }
    shape->layout = layout_among(layouts_of(tensors[0], grouped), layouts_of(tensors[2], grouped));
    if (rank && shape->x.count == rank + 2 && shape->w.count == rank + 2 && shape->w.at[1] > 0 &&
        shape->stride.count == rank && shape->dilation.count == rank)
        shape->groups = (int32_t)(shape->x.at[1] / shape->w.at[1]);
    else
        *shape = shape_unknown();
}

static const struct node *first_tensor(const struct node *operation)
{
    for (const struct attribute *at = operation->attributes; at; at = at->next) {
        const struct node *child = at->of_nodes && at->count ? at->values[0].node : NULL;
        if (child && child->type == CUDNN_BACKEND_TENSOR_DESCRIPTOR)
            return child;
    }
    return NULL;
}

static void read_shape(struct shape *shape, const struct node *operation, const struct role *role)
{
    const struct node *tensors[3];
    for (int i = 0; i < 3; i++)
        tensors[i] = role->operands[i] ? node_child(operation, role->operands[i]) : NULL;
    if (!tensors[0] && !role->settings)
        tensors[0] = first_tensor(operation);
    shape->dtype = (int32_t)node_number(tensors[0], CUDNN_ATTR_TENSOR_DATA_TYPE);
    shape->x = dims_of(tensors[0]);
    shape->w = dims_of(tensors[1]);
    shape->y = dims_of(tensors[2]);
    if (role->settings)
        read_convolution(shape, node_child(operation, role->settings), tensors);
    else if (!tensors[1]) /* for a product of matrices, NCHW and NHWC would mean nothing */
        shape->layout = layout_among(layouts_of(tensors[0], false), 0);
}

static int64_t pointwise_mode(const struct node *operation)
{
    return node_number(node_child(operation, ATTR(POINTWISE_PW_DESCRIPTOR)),
                       CUDNN_ATTR_POINTWISE_MODE);
}

/* An addition of one value for each channel. */
static bool is_bias(const struct node *operation)
{
    struct extent dims = dims_of(node_child(operation, ATTR(POINTWISE_BDESC)));
    bool per_channel = pointwise_mode(operation) == CUDNN_POINTWISE_ADD && dims.count >= 4;
    for (uint32_t i = 0; i < dims.count; i++)
        per_channel &= i == 1 || dims.at[i] == 1;
    return per_channel;
}

/* The name may end in _FWD or _DESCRIPTOR, which append_name() leaves off. */
static const char *name_of(const struct node *operation)
{
    const char *name = "";
    if (operation->type == OPERATION(POINTWISE))
        name =
            is_bias(operation) ? "bias" : NAME_OF(cudnnPointwiseMode_t, pointwise_mode(operation));
    else if (operation->type == OPERATION(NORM_FORWARD))
        name = NAME_OF(cudnnBackendNormMode_t, node_number(operation, ATTR(NORM_FWD_MODE)));
    else if (operation->type == OPERATION(NORM_BACKWARD))
        name = NAME_OF(cudnnBackendNormMode_t, node_number(operation, ATTR(NORM_BWD_MODE)));
    else if (operation->type == OPERATION(RESAMPLE_FWD))
        name =
            NAME_OF(cudnnResampleMode_t, node_number(node_child(operation, ATTR(RESAMPLE_FWD_DESC)),
                                                     CUDNN_ATTR_RESAMPLE_MODE));
    if (!*name)
        name = dnn_strip(NAME_OF(cudnnBackendDescriptorType_t, operation->type), "OPERATION_");
    return *name ? name : "unknown";
}

static void append_name(struct summary *summary, const char *name)
{
    static const char *const endings[] = {"_DESCRIPTOR", "_FWD"};
    size_t length = strlen(name), used = strlen(summary->mode);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        size_t ending = strlen(endings[i]);
        if (length > ending && strncmp(name + length - ending, endings[i], ending) == 0)
            length -= ending;
    }
    snprintf(summary->mode + used, sizeof summary->mode - used, "%s%.*s", used ? "+" : "",
             (int)length, name);
    for (char *at = summary->mode + used; *at; at++)
        *at = *at >= 'A' && *at <= 'Z' ? (char)(*at - 'A' + 'a') : *at; /* whatever the locale */
    if (strlen(summary->mode) == sizeof summary->mode - 1)
        memcpy(summary->mode + sizeof summary->mode - sizeof "...", "...", sizeof "...");
}

/* Attention that is spelled out: products with a softmax among them, and more of them backward. */
static const char *attention_kind(const struct attribute *operations)
{
    int products = 0;
    bool softmax = false;
    for (uint32_t i = 0; i < operations->count; i++) {
        const struct node *operation = operations->values[i].node;
        products += operation && operation->type == OPERATION(MATMUL);
        softmax |= pointwise_mode(operation) == CUDNN_POINTWISE_EXP ||
                   (operation && operation->type == OPERATION(SOFTMAX));
    }
    return !softmax || products < 2 ? NULL
           : products == 2          ? "attention_forward"
                                    : "attention_backward";
}

void summary_of_graph(struct summary *summary, const struct node *graph)
{
    *summary = (struct summary){.kind = "graph", .shape = shape_unknown()};
    const struct attribute *operations = node_children(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS);
    const struct node *lead = NULL;
    for (uint32_t i = 0; operations && i < operations->count; i++) {
        const struct node *operation = operations->values[i].node;
        if (!operation) /* the rest could pass for a simpler graph than this is */
            return;
        if (!lead || role_of(operation->type) < role_of(lead->type))
            lead = operation;
    }
    if (!lead)
        return;

    const struct role *role = role_of(lead->type);
    const char *attention = role->settings ? NULL : attention_kind(operations);
    summary->kind = attention ? attention : role->kind;
    summary->is_convolution = role->settings != 0;
    read_shape(&summary->shape, lead, role);
    for (uint32_t i = 0; i < operations->count; i++) {
        if (!summary->is_convolution || operations->values[i].node != lead)
            append_name(summary, name_of(operations->values[i].node));
    }
}
