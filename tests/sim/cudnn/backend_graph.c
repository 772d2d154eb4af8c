/* What an operation graph computes. Only its convolution, if it has one, is understood. */
#include "cudnn/backend.h"
#include "cudnn/convolution.h"

static const struct convolution_attributes {
    cudnnBackendDescriptorType_t type;
    cudnnBackendAttributeName_t window, x, w, y;
} by_pass[] = {
    [FORWARD] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                 CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                 CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                 CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                 CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
    [BACKWARD_DATA] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
                       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
                       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
                       CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
    [BACKWARD_FILTER] = {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
};

/* Gives -1 for a node that is no convolution operation. */
static int pass_of(const struct node *node)
{
    for (int pass = FORWARD; node && pass <= BACKWARD_FILTER; pass++) {
        if (by_pass[pass].type == node->type)
            return pass;
    }
    return -1;
}

static cudnnStatus_t read_tensor(struct shape *shape, const struct node *tensor)
{
    int64_t rank = node_count(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS);
    REQUIRE(rank > 0 && rank == node_count(tensor, CUDNN_ATTR_TENSOR_STRIDES));
    SUPPORT(rank <= CUDNN_DIM_MAX);
    shape->type = node_integer(tensor, CUDNN_ATTR_TENSOR_DATA_TYPE, 0, CUDNN_DATA_FLOAT);
    shape->rank = (int)rank;
    for (int i = 0; i < rank; i++) {
        int64_t size = node_integer(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, i, 0);
        REQUIRE(size > 0);
        SUPPORT(size <= INT32_MAX);
        shape->dims[i] = (int)size;
        shape->strides[i] = node_integer(tensor, CUDNN_ATTR_TENSOR_STRIDES, i, 0);
    }
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t read_convolution(struct convolution *convolution, const struct node *node,
                                      enum pass pass)
{
    const struct convolution_attributes *names = &by_pass[pass];
    const struct node *settings = node_child(node, names->window, 0);
    struct window *window = &convolution->window;

    *convolution = (struct convolution){.pass = pass};
    SIM_TRY(read_tensor(&convolution->x, node_child(node, names->x, 0)));
    SIM_TRY(read_tensor(&convolution->w, node_child(node, names->w, 0)));
    SIM_TRY(read_tensor(&convolution->y, node_child(node, names->y, 0)));
    window->rank = (int)node_count(settings, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
    REQUIRE(window->rank > 0 && convolution->x.rank == convolution->w.rank);
    SUPPORT(convolution->x.rank == window->rank + 2);
    for (int i = 0; i < window->rank; i++) {
        window->pad[i] = (int)node_integer(settings, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, i, 0);
        window->stride[i] =
            (int)node_integer(settings, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, i, 1);
        window->dilation[i] = (int)node_integer(settings, CUDNN_ATTR_CONVOLUTION_DILATIONS, i, 1);
    }
    convolution->groups = convolution->x.dims[1] / convolution->w.dims[1];
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t graph_check_part(const struct node *node)
{
    struct shape shape;
    struct convolution convolution;
    int pass = pass_of(node);
    if (node->type == CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        return read_tensor(&shape, node);
    return pass < 0 ? CUDNN_STATUS_SUCCESS : read_convolution(&convolution, node, pass);
}

int64_t graph_start(struct operation *operation, const struct node *graph)
{
    int count = (int)node_count(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS);
    for (int i = 0; i < count; i++) {
        const struct node *node = node_child(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, i);
        struct convolution convolution;
        int pass = pass_of(node);
        if (pass < 0 || read_convolution(&convolution, node, pass))
            continue;
        convolution_start(operation, "cudnnBackendExecute", &convolution);
        describe(operation, " operations=%d", count);
        cudnnBackendAttributeName_t outputs[] = {
            [FORWARD] = by_pass[pass].y,
            [BACKWARD_DATA] = by_pass[pass].x,
            [BACKWARD_FILTER] = by_pass[pass].w,
        };
        return node_integer(node_child(node, outputs[pass], 0), CUDNN_ATTR_TENSOR_UNIQUE_ID, 0, -1);
    }
    operation_start(operation, "cudnnBackendExecute", "graph");
    describe(operation, " operations=%d", count);
    return -1;
}
