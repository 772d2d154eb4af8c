#include "cudnn/tensor.h"

size_t type_size(cudnnDataType_t type)
{
    switch (type) {
    case CUDNN_DATA_DOUBLE:
        return 8;
    case CUDNN_DATA_FLOAT:
    case CUDNN_DATA_INT32:
        return 4;
    case CUDNN_DATA_HALF:
#if CUDNN_VERSION >= 8100
    case CUDNN_DATA_BFLOAT16:
#endif
        return 2;
    default:
        return 1;
    }
}

const char *type_name(cudnnDataType_t type)
{
    switch (type) {
    case CUDNN_DATA_DOUBLE:
        return "fp64";
    case CUDNN_DATA_FLOAT:
        return "fp32";
    case CUDNN_DATA_HALF:
        return "fp16";
#if CUDNN_VERSION >= 8100
    case CUDNN_DATA_BFLOAT16:
        return "bf16";
#endif
    case CUDNN_DATA_INT8:
        return "int8";
    default:
        return "other";
    }
}

const struct shape *tensor_shape(cudnnTensorDescriptor_t tensor)
{
    return sim_object_as(tensor, SIM_TENSOR) && tensor->shape.rank ? &tensor->shape : NULL;
}

const struct shape *filter_shape(cudnnFilterDescriptor_t filter)
{
    return sim_object_as(filter, SIM_FILTER) && filter->shape.rank ? &filter->shape : NULL;
}

size_t shape_count(const struct shape *shape)
{
    size_t count = 1;
    for (int i = 0; i < shape->rank; i++)
        count *= shape->dims[i];
    return count;
}

cudnnStatus_t shape_set_packed(struct shape *shape, cudnnDataType_t type,
                               cudnnTensorFormat_t format, int rank, const int *dims)
{
    REQUIRE(rank > 0 && dims);
    SUPPORT(rank <= CUDNN_DIM_MAX);
    struct shape packed = {.type = type, .rank = rank};
    for (int i = 0; i < rank; i++) {
        REQUIRE(dims[i] > 0);
        packed.dims[i] = dims[i];
    }

    bool channels_last = format == CUDNN_TENSOR_NHWC && rank > 2;
    int64_t stride = channels_last ? dims[1] : 1;
    for (int i = rank - 1; i >= 0; i--) {
        bool is_innermost = channels_last && i == 1;
        packed.strides[i] = is_innermost ? 1 : stride;
        SUPPORT(is_innermost || !__builtin_mul_overflow(stride, dims[i], &stride));
    }
    *shape = packed;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t set_strided(cudnnTensorDescriptor_t tensor, cudnnDataType_t type, int rank,
                                 const int *dims, const int *strides)
{
    REQUIRE_LIVE(tensor, SIM_TENSOR);
    REQUIRE(strides);
    struct shape shape;
    SIM_TRY(shape_set_packed(&shape, type, CUDNN_TENSOR_NCHW, rank, dims));
    for (int i = 0; i < rank; i++) {
        REQUIRE(strides[i] > 0);
        shape.strides[i] = strides[i];
    }
    tensor->shape = shape;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t *tensor)
{
    ENTER();
    return CREATE(tensor, SIM_TENSOR, sizeof **tensor);
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensor)
{
    ENTER();
    return destroy(tensor, SIM_TENSOR);
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w)
{
    ENTER();
    REQUIRE_LIVE(tensor, SIM_TENSOR);
    return shape_set_packed(&tensor->shape, type, format, 4, (int[]){n, c, h, w});
}

cudnnStatus_t cudnnSetTensor4dDescriptorEx(cudnnTensorDescriptor_t tensor, cudnnDataType_t type,
                                           int n, int c, int h, int w, int n_stride, int c_stride,
                                           int h_stride, int w_stride)
{
    ENTER();
    return set_strided(tensor, type, 4, (int[]){n, c, h, w},
                       (int[]){n_stride, c_stride, h_stride, w_stride});
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type,
                                         int rank, const int dims[], const int strides[])
{
    ENTER();
    return set_strided(tensor, type, rank, dims, strides);
}

cudnnStatus_t cudnnSetTensorNdDescriptorEx(cudnnTensorDescriptor_t tensor,
                                           cudnnTensorFormat_t format, cudnnDataType_t type,
                                           int rank, const int dims[])
{
    ENTER();
    REQUIRE_LIVE(tensor, SIM_TENSOR);
    return shape_set_packed(&tensor->shape, type, format, rank, dims);
}

cudnnStatus_t cudnnGetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t *type,
                                         int *n, int *c, int *h, int *w, int *n_stride,
                                         int *c_stride, int *h_stride, int *w_stride)
{
    ENTER();
    REQUIRE_LIVE(tensor, SIM_TENSOR);
    int *dims[] = {n, c, h, w}, *strides[] = {n_stride, c_stride, h_stride, w_stride};
    GIVE(type, tensor->shape.type);
    for (int i = 0; i < 4; i++) {
        GIVE(dims[i], tensor->shape.dims[i]);
        GIVE(strides[i], (int)tensor->shape.strides[i]);
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, int requested,
                                         cudnnDataType_t *type, int *rank, int dims[],
                                         int strides[])
{
    ENTER();
    REQUIRE_LIVE(tensor, SIM_TENSOR);
    GIVE(type, tensor->shape.type);
    GIVE(rank, tensor->shape.rank);
    for (int i = 0; i < requested && i < tensor->shape.rank; i++) {
        if (dims)
            dims[i] = tensor->shape.dims[i];
        if (strides)
            strides[i] = (int)tensor->shape.strides[i];
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetTensorSizeInBytes(cudnnTensorDescriptor_t tensor, size_t *size)
{
    ENTER();
    const struct shape *shape = tensor_shape(tensor);
    REQUIRE(shape && size);
    size_t last = 0;
    for (int i = 0; i < shape->rank; i++)
        last += (size_t)(shape->dims[i] - 1) * shape->strides[i];
    *size = (last + 1) * type_size(shape->type);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t *filter)
{
    ENTER();
    return CREATE(filter, SIM_FILTER, sizeof **filter);
}

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t filter)
{
    ENTER();
    return destroy(filter, SIM_FILTER);
}

static cudnnStatus_t set_filter(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                cudnnTensorFormat_t format, int rank, const int *dims)
{
    REQUIRE_LIVE(filter, SIM_FILTER);
    SIM_TRY(shape_set_packed(&filter->shape, type, format, rank, dims));
    filter->format = format;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w)
{
    ENTER();
    return set_filter(filter, type, format, 4, (int[]){k, c, h, w});
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int dims[])
{
    ENTER();
    return set_filter(filter, type, format, rank, dims);
}

cudnnStatus_t cudnnGetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t *type,
                                         cudnnTensorFormat_t *format, int *k, int *c, int *h,
                                         int *w)
{
    ENTER();
    REQUIRE_LIVE(filter, SIM_FILTER);
    int *dims[] = {k, c, h, w};
    GIVE(type, filter->shape.type);
    GIVE(format, filter->format);
    for (int i = 0; i < 4; i++)
        GIVE(dims[i], filter->shape.dims[i]);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetFilterNdDescriptor(cudnnFilterDescriptor_t filter, int requested,
                                         cudnnDataType_t *type, cudnnTensorFormat_t *format,
                                         int *rank, int dims[])
{
    ENTER();
    REQUIRE_LIVE(filter, SIM_FILTER);
    GIVE(type, filter->shape.type);
    GIVE(format, filter->format);
    GIVE(rank, filter->shape.rank);
    for (int i = 0; dims && i < requested && i < filter->shape.rank; i++)
        dims[i] = filter->shape.dims[i];
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetFilterSizeInBytes(cudnnFilterDescriptor_t filter, size_t *size)
{
    ENTER();
    const struct shape *shape = filter_shape(filter);
    REQUIRE(shape && size);
    *size = shape_count(shape) * type_size(shape->type);
    return CUDNN_STATUS_SUCCESS;
}
