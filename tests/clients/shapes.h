/* Descriptors that several clients build, for any cuDNN from 7 on. */
#ifndef CLIENTS_SHAPES_H
#define CLIENTS_SHAPES_H

#include <cudnn.h>
#include <stdio.h>
#include <stdlib.h>

/* For a call that has to succeed, of cuDNN, CUDA or pthreads. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        int result = (int)(call);                                                                  \
        if (result) {                                                                              \
            fprintf(stderr, "%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, result);             \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

static const float one = 1, zero = 0;

/* x is batch x 4 x 8 x 8, w is 6 x 4 x 3 x 3, and the padding 1. */
struct conv {
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t conv;
};

static inline struct conv conv_new(int batch)
{
    struct conv c;
    MUST(cudnnCreateTensorDescriptor(&c.x));
    MUST(cudnnCreateTensorDescriptor(&c.y));
    MUST(cudnnCreateFilterDescriptor(&c.w));
    MUST(cudnnCreateConvolutionDescriptor(&c.conv));
    MUST(cudnnSetTensor4dDescriptor(c.x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, 4, 8, 8));
    MUST(cudnnSetTensor4dDescriptor(c.y, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, 6, 8, 8));
    MUST(cudnnSetFilter4dDescriptor(c.w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 6, 4, 3, 3));
    MUST(cudnnSetConvolution2dDescriptor(c.conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                         CUDNN_DATA_FLOAT));
    return c;
}

static inline cudnnStatus_t conv_run(cudnnHandle_t handle, const struct conv *c)
{
    return cudnnConvolutionForward(handle, &one, c->x, NULL, c->w, NULL, c->conv,
                                   CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, NULL, 0, &zero, c->y,
                                   NULL);
}

static inline void conv_free(const struct conv *c)
{
    MUST(cudnnDestroyTensorDescriptor(c->x));
    MUST(cudnnDestroyTensorDescriptor(c->y));
    MUST(cudnnDestroyFilterDescriptor(c->w));
    MUST(cudnnDestroyConvolutionDescriptor(c->conv));
}

static inline cudnnStatus_t conv_run_once(cudnnHandle_t handle, int batch)
{
    struct conv c = conv_new(batch);
    cudnnStatus_t status = conv_run(handle, &c);
    conv_free(&c);
    return status;
}

static inline cudnnHandle_t handle_new(cudaStream_t stream)
{
    cudnnHandle_t handle;
    MUST(cudnnCreate(&handle));
    MUST(cudnnSetStream(handle, stream));
    return handle;
}

#endif
