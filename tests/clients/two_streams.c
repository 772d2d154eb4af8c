/*
 * two_streams STEPS OUTER INNER: inside the range OUTER, runs STEPS convolutions at batch 1, each
 * in the range INNER. Then a second thread runs one at batch 2 on a stream of its own, and OUTER is
 * left open.
 */
#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <dnntrace.h>
#include <pthread.h>
#include <stdlib.h>

static void must(int status)
{
    if (status != 0)
        exit(EXIT_FAILURE);
}

static void convolve(cudnnHandle_t handle, int batch)
{
    cudnnTensorDescriptor_t tensor;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t conv;
    const float one = 1, zero = 0;
    must(cudnnCreateTensorDescriptor(&tensor));
    must(cudnnCreateFilterDescriptor(&filter));
    must(cudnnCreateConvolutionDescriptor(&conv));
    must(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, 4, 8, 8));
    must(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 4, 4, 3, 3));
    must(cudnnSetConvolution2dDescriptor(conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                         CUDNN_DATA_FLOAT));
    must(cudnnConvolutionForward(handle, &one, tensor, NULL, filter, NULL, conv,
                                 CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, NULL, 0, &zero, tensor,
                                 NULL));
    must(cudnnDestroyConvolutionDescriptor(conv));
    must(cudnnDestroyFilterDescriptor(filter));
    must(cudnnDestroyTensorDescriptor(tensor));
}

static void *work_aside(void *unused)
{
    cudnnHandle_t handle;
    cudaStream_t stream;
    must(cudnnCreate(&handle));
    must(cudaStreamCreate(&stream));
    must(cudnnSetStream(handle, stream));
    convolve(handle, 2);
    must(cudnnDestroy(handle));
    return unused;
}

int main(int argc, char **argv)
{
    cudnnHandle_t handle;
    pthread_t thread;
    must(argc != 4);
    must(cudnnCreate(&handle));
    dnntrace_range_push(argv[2]);
    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        dnntrace_range_push(argv[3]);
        convolve(handle, 1);
        dnntrace_range_pop();
    }
    must(pthread_create(&thread, NULL, work_aside, NULL));
    must(pthread_join(thread, NULL));
    must(cudnnDestroy(handle));
    return 0;
}
