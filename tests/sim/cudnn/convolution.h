/* A convolution as the double understands it, from the legacy API or the graph API. */
#ifndef SIM_CUDNN_CONVOLUTION_H
#define SIM_CUDNN_CONVOLUTION_H

#include "cudnn/operation.h"
#include "cudnn/tensor.h"

enum {
    MAX_SPATIAL = CUDNN_DIM_MAX - 2,
    MAX_ALGORITHMS = 8
};

enum pass {
    FORWARD,
    BACKWARD_DATA,
    BACKWARD_FILTER
};

struct window {
    int rank;
    int pad[MAX_SPATIAL], stride[MAX_SPATIAL], dilation[MAX_SPATIAL];
};

struct cudnnConvolutionStruct {
    struct sim_object object;
    struct window window;
    int groups;
    cudnnMathType_t math;
    cudnnConvolutionMode_t mode;
    cudnnDataType_t compute_type;
};

/* x, w and y have their forward meaning in every pass. */
struct convolution {
    enum pass pass;
    struct shape x, w, y;
    struct window window;
    int groups;
    cudnnMathType_t math;
};

struct algorithm {
    int value;
    const char *name;
    enum {
        ANY_SHAPE,
        UNIT_STRIDE,
        UNIT_STRIDE_3X3,
        NO_SHAPE
    } accepts;
};

/* A pass's algorithms, the fastest first, ended by one without a name. */
const struct algorithm *convolution_algorithms(enum pass pass);

cudnnStatus_t convolution_output_dims(cudnnConvolutionDescriptor_t descriptor,
                                      const struct shape *x, const struct shape *w, int rank,
                                      int *dims);
cudnnStatus_t convolution_from_descriptors(struct convolution *convolution, enum pass pass,
                                           cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                           cudnnFilterDescriptor_t w,
                                           cudnnConvolutionDescriptor_t descriptor,
                                           cudnnTensorDescriptor_t y);

/* Starts an operation with the problem's description, a duration and the size of its output.
 * A null `function` stands for the pass's own legacy function. */
void convolution_start(struct operation *operation, const char *function,
                       const struct convolution *convolution);

/* The same with a legacy algorithm. Fails if that cannot take the problem. */
cudnnStatus_t convolution_prepare(struct operation *operation, const char *function,
                                  const struct convolution *convolution, int algorithm,
                                  size_t *workspace);

#endif
