/* Tensor and filter descriptors, which the double keeps in one form. */
#ifndef SIM_CUDNN_TENSOR_H
#define SIM_CUDNN_TENSOR_H

#include "cudnn/handle.h"

struct shape {
    cudnnDataType_t type;
    int rank; /* 0 until it is set */
    int dims[CUDNN_DIM_MAX];
    int64_t strides[CUDNN_DIM_MAX];
};

struct cudnnTensorStruct {
    struct sim_object object;
    struct shape shape;
};

struct cudnnFilterStruct {
    struct sim_object object;
    struct shape shape;
    cudnnTensorFormat_t format;
};

/* These give NULL unless the descriptor is alive and set. */
const struct shape *tensor_shape(cudnnTensorDescriptor_t tensor);
const struct shape *filter_shape(cudnnFilterDescriptor_t filter);

cudnnStatus_t shape_set_packed(struct shape *shape, cudnnDataType_t type,
                               cudnnTensorFormat_t format, int rank, const int *dims);
size_t shape_count(const struct shape *shape);

size_t type_size(cudnnDataType_t type);
const char *type_name(cudnnDataType_t type);

#endif
