/* Builds operation graphs. Every descriptor that create() makes lives until destroy_parts(). */
#ifndef CLIENTS_GRAPHS_H
#define CLIENTS_GRAPHS_H

#include "shapes.h"

typedef cudnnBackendDescriptor_t descriptor;

#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define SET(on, name, type, count, values)                                                         \
    MUST(cudnnBackendSetAttribute(on, CUDNN_ATTR_##name, CUDNN_TYPE_##type, count, values))
#define SET_PART(on, name, part) SET(on, name, BACKEND_DESCRIPTOR, 1, (descriptor[]){part})
#define GET(from, name, type, most, values)                                                        \
    MUST(cudnnBackendGetAttribute(from, CUDNN_ATTR_##name, CUDNN_TYPE_##type, most, &count, values))

static descriptor parts[256];
static int part_count;
static int64_t count __attribute__((unused)); /* of the values that GET last gave */

static inline descriptor create(cudnnBackendDescriptorType_t type)
{
    MUST(cudnnBackendCreateDescriptor(type, &parts[part_count]));
    return parts[part_count++];
}

static inline descriptor finalized(descriptor part)
{
    MUST(cudnnBackendFinalize(part));
    return part;
}

static inline void destroy_parts(void)
{
    while (part_count)
        MUST(cudnnBackendDestroyDescriptor(parts[--part_count]));
}

static inline descriptor tensor_with(int rank, const int64_t *dims, const int64_t *strides,
                                     cudnnDataType_t type, char is_virtual)
{
    static int64_t next_id;
    descriptor tensor = create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    SET(tensor, TENSOR_DATA_TYPE, DATA_TYPE, 1, &type);
    SET(tensor, TENSOR_DIMENSIONS, INT64, rank, dims);
    SET(tensor, TENSOR_STRIDES, INT64, rank, strides);
    SET(tensor, TENSOR_UNIQUE_ID, INT64, 1, LIST(++next_id));
    SET(tensor, TENSOR_BYTE_ALIGNMENT, INT64, 1, LIST(16));
    SET(tensor, TENSOR_IS_VIRTUAL, BOOLEAN, 1, &is_virtual);
    return finalized(tensor);
}

/* Channels last in fp16, and first in fp32. */
static inline descriptor image(const int64_t *d, cudnnDataType_t type, char is_virtual)
{
    int64_t size = d[1] * d[2] * d[3];
    return tensor_with(4, d,
                       type == CUDNN_DATA_HALF ? LIST(size, 1, d[1] * d[3], d[1])
                                               : LIST(size, d[2] * d[3], d[3], 1),
                       type, is_virtual);
}

static inline descriptor settings(int64_t pad, int64_t pad_after, int64_t stride)
{
    descriptor conv = create(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    SET(conv, CONVOLUTION_COMP_TYPE, DATA_TYPE, 1, (cudnnDataType_t[]){CUDNN_DATA_FLOAT});
    SET(conv, CONVOLUTION_CONV_MODE, CONVOLUTION_MODE, 1,
        (cudnnConvolutionMode_t[]){CUDNN_CROSS_CORRELATION});
    SET(conv, CONVOLUTION_SPATIAL_DIMS, INT64, 1, LIST(2));
    SET(conv, CONVOLUTION_PRE_PADDINGS, INT64, 2, LIST(pad, pad));
    SET(conv, CONVOLUTION_POST_PADDINGS, INT64, 2, LIST(pad_after, pad_after));
    SET(conv, CONVOLUTION_DILATIONS, INT64, 2, LIST(1, 1));
    SET(conv, CONVOLUTION_FILTER_STRIDES, INT64, 2, LIST(stride, stride));
    return finalized(conv);
}

static inline descriptor forward(descriptor x, descriptor w, descriptor y, descriptor conv)
{
    descriptor operation = create(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
    SET_PART(operation, OPERATION_CONVOLUTION_FORWARD_X, x);
    SET_PART(operation, OPERATION_CONVOLUTION_FORWARD_W, w);
    SET_PART(operation, OPERATION_CONVOLUTION_FORWARD_Y, y);
    SET_PART(operation, OPERATION_CONVOLUTION_FORWARD_CONV_DESC, conv);
    return finalized(operation);
}

static inline descriptor backward_data(descriptor x, descriptor w, descriptor y, descriptor conv)
{
    descriptor operation = create(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_DATA_DX, x);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_DATA_W, w);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_DATA_DY, y);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC, conv);
    return finalized(operation);
}

static inline descriptor backward_filter(descriptor x, descriptor w, descriptor y, descriptor conv)
{
    descriptor operation = create(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_FILTER_X, x);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_FILTER_DW, w);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_FILTER_DY, y);
    SET_PART(operation, OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC, conv);
    return finalized(operation);
}

/* The shape of conv_new(batch). */
static inline descriptor convolution(int batch)
{
    return forward(image(LIST(batch, 4, 8, 8), CUDNN_DATA_FLOAT, 0),
                   image(LIST(6, 4, 3, 3), CUDNN_DATA_FLOAT, 0),
                   image(LIST(batch, 6, 8, 8), CUDNN_DATA_FLOAT, 0), settings(1, 1, 1));
}

static inline descriptor plan_on(cudnnHandle_t handle, int64_t index, int operation_count,
                                 descriptor *operations)
{
    descriptor graph = create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR), plan;
    descriptor engine = create(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    descriptor config = create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    SET(graph, OPERATIONGRAPH_HANDLE, HANDLE, 1, &handle);
    SET(graph, OPERATIONGRAPH_OPS, BACKEND_DESCRIPTOR, operation_count, operations);
    SET_PART(engine, ENGINE_OPERATION_GRAPH, finalized(graph));
    SET(engine, ENGINE_GLOBAL_INDEX, INT64, 1, &index);
    SET_PART(config, ENGINECFG_ENGINE, finalized(engine));
    MUST(cudnnBackendCreateDescriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, &plan));
    SET(plan, EXECUTION_PLAN_HANDLE, HANDLE, 1, &handle);
    SET_PART(plan, EXECUTION_PLAN_ENGINE_CONFIG, finalized(config));
    finalized(plan);
    destroy_parts();
    return plan;
}

#endif
