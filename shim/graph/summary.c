#include "graph/summary.h"

#include <string.h>

#include "common/layout.h"
#include "state/tensor.h"

const int *summary_operands(int operation_type)
{
    return graph_role_of(operation_type)->operands;
}

int summary_settings(int operation_type)
{
    return graph_role_of(operation_type)->convolution;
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
        shape_clear(shape);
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

static void read_shape(struct shape *shape, const struct node *operation,
                       const struct graph_role *role)
{
    const struct node *tensors[3];
    for (int i = 0; i < 3; i++)
        tensors[i] = role->operands[i] ? node_child(operation, role->operands[i]) : NULL;
    if (!tensors[0] && !role->convolution)
        tensors[0] = first_tensor(operation);
    shape->dtype = (int32_t)node_number(tensors[0], CUDNN_ATTR_TENSOR_DATA_TYPE);
    shape->x = dims_of(tensors[0]);
    shape->w = dims_of(tensors[1]);
    shape->y = dims_of(tensors[2]);
    if (role->convolution)
        read_convolution(shape, node_child(operation, role->convolution), tensors);
    else if (!tensors[1]) /* for a product of matrices, NCHW and NHWC would mean nothing */
        shape->layout = layout_among(layouts_of(tensors[0], false), 0);
}

static int64_t mode_of(const struct node *operation)
{
    switch (operation->type) {
    case GRAPH_OPERATION(POINTWISE):
        return node_number(node_child(operation, GRAPH_ATTR(POINTWISE_PW_DESCRIPTOR)),
                           CUDNN_ATTR_POINTWISE_MODE);
    case GRAPH_OPERATION(NORM_FORWARD):
        return node_number(operation, GRAPH_ATTR(NORM_FWD_MODE));
    case GRAPH_OPERATION(NORM_BACKWARD):
        return node_number(operation, GRAPH_ATTR(NORM_BWD_MODE));
    case GRAPH_OPERATION(RESAMPLE_FWD):
        return node_number(node_child(operation, GRAPH_ATTR(RESAMPLE_FWD_DESC)),
                           CUDNN_ATTR_RESAMPLE_MODE);
    default:
        return VALUE_UNKNOWN;
    }
}

static struct graph_operation read_operation(const struct node *operation)
{
    struct extent w = dims_of(node_child(operation, GRAPH_ATTR(POINTWISE_BDESC)));
    return (struct graph_operation){
        operation->type, dnn_enum_name(cudnnBackendDescriptorType_t_names, 0, operation->type),
        mode_of(operation), graph_is_per_channel((int)w.count, w.at)};
}

void summary_of_graph(struct summary *summary, const struct node *graph)
{
    *summary = (struct summary){.kind = "graph"};
    shape_clear(&summary->shape);
    const struct attribute *operations = node_children(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS);
    struct graph_tally tally = {0};
    const struct node *lead = NULL;
    for (uint32_t i = 0; operations && i < operations->count; i++) {
        const struct node *operation = operations->values[i].node;
        if (!operation) /* the rest could pass for a simpler graph than this is */
            return;
        if (graph_count(&tally, read_operation(operation)))
            lead = operation;
    }
    if (!lead)
        return;

    summary->kind = graph_kind(&tally);
    summary->is_convolution = tally.lead->convolution != 0;
    read_shape(&summary->shape, lead, tally.lead);
    for (uint32_t i = 0; i < operations->count; i++) {
        if (!summary->is_convolution || operations->values[i].node != lead)
            graph_list(summary->mode, read_operation(operations->values[i].node));
    }
}
