/*
 * Works real cuDNN without a GPU, and prints all that a program can see of it. Descriptors work;
 * operations are given a null handle, and fail after cuDNN has logged their arguments.
 */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "shapes.h"

static void show(const char *call, cudnnStatus_t status)
{
    printf("%.40s: %s, errno %d\n", call, cudnnGetErrorString(status), errno);
#if CUDNN_MAJOR >= 9
    char message[512];
    cudnnGetLastErrorString(message, sizeof message);
    printf("  last error: %s\n", message);
#endif
}

#define SHOW(call) (errno = EILSEQ, show(#call, call))

static void convolutions(void)
{
    struct conv c = conv_new(2);
    SHOW(conv_run(NULL, &c));

    int dims[5], strides[5], rank;
    cudnnDataType_t type;
    SHOW(cudnnSetTensorNdDescriptor(c.x, CUDNN_DATA_HALF, 4, (int[]){3, 8, 10, 12},
                                    (int[]){960, 1, 96, 8}));
    SHOW(cudnnGetTensorNdDescriptor(c.x, 5, &type, &rank, dims, strides));
    printf("%d dimensions, the last %d with stride %d\n", rank, dims[3], strides[3]);
    SHOW(cudnnSetTensorNdDescriptorEx(c.y, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 4,
                                      (int[]){3, 16, 4, 12}));
    SHOW(cudnnSetFilterNdDescriptor(c.w, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 4,
                                    (int[]){16, 4, 3, 1}));
    SHOW(cudnnSetConvolutionGroupCount(c.conv, 2));
    SHOW(cudnnSetConvolutionMathType(c.conv, CUDNN_TENSOR_OP_MATH));
    SHOW(cudnnSetConvolutionNdDescriptor(c.conv, 2, (int[]){1, 0}, (int[]){2, 1}, (int[]){2, 1},
                                         CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    SHOW(cudnnConvolutionBackwardData(NULL, &one, c.w, NULL, c.y, NULL, c.conv,
                                      CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD, NULL, 4096, &zero,
                                      c.x, NULL));
    SHOW(cudnnConvolutionBackwardFilter(NULL, &one, c.x, NULL, c.y, NULL, c.conv,
                                        CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3, NULL, 512, &zero, c.w,
                                        NULL));

    cudnnActivationDescriptor_t relu;
    MUST(cudnnCreateActivationDescriptor(&relu));
    SHOW(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 6.5));
    SHOW(cudnnConvolutionBiasActivationForward(
        NULL, &one, c.x, NULL, c.w, NULL, c.conv, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
        NULL, 0, &zero, c.y, NULL, c.y, NULL, relu, c.y, NULL));
    SHOW(cudnnActivationForward(NULL, relu, &one, c.x, NULL, &zero, c.x, NULL));
    MUST(cudnnDestroyActivationDescriptor(relu));

    /* cuDNN refuses this only after it has written the first dimension. */
    SHOW(cudnnSetTensorNdDescriptor(c.x, CUDNN_DATA_HALF, 4, (int[]){7, -1, 10, 12},
                                    (int[]){1, 1, 1, 1}));
    SHOW(conv_run(NULL, &c));
    conv_free(&c);
}

static void layers(void)
{
    struct conv c = conv_new(5);
    cudnnPoolingDescriptor_t pooling;
    cudnnLRNDescriptor_t lrn;
    MUST(cudnnCreatePoolingDescriptor(&pooling));
    MUST(cudnnCreateLRNDescriptor(&lrn));
    SHOW(cudnnSetLRNDescriptor(lrn, 5, 0.25, 0.75, 2.5));
    SHOW(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 3, 2, 1, 0, 2,
                                     1));
    SHOW(cudnnPoolingForward(NULL, pooling, &one, c.x, NULL, &zero, c.y, NULL));
    SHOW(cudnnSoftmaxForward(NULL, CUDNN_SOFTMAX_LOG, CUDNN_SOFTMAX_MODE_CHANNEL, &one, c.x, NULL,
                             &zero, c.x, NULL));
    SHOW(cudnnDeriveBNTensorDescriptor(c.y, c.x, CUDNN_BATCHNORM_SPATIAL));
    SHOW(cudnnBatchNormalizationForwardTraining(NULL, CUDNN_BATCHNORM_SPATIAL, &one, &zero, c.x,
                                                NULL, c.x, NULL, c.y, NULL, NULL, 0.125, NULL, NULL,
                                                0.001, NULL, NULL));
    /* cuDNN has rewritten y, so its setter no longer says what it is. */
    SHOW(cudnnScaleTensor(NULL, c.y, NULL, &one));
    MUST(cudnnDestroyLRNDescriptor(lrn));
    MUST(cudnnDestroyPoolingDescriptor(pooling));
    conv_free(&c);
}

#if CUDNN_MAJOR >= 8
static void rnn_v8(cudnnRNNDescriptor_t rnn, cudnnRNNDataDescriptor_t data)
{
    SHOW(cudnnSetRNNDescriptor_v8(rnn, CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H, CUDNN_GRU,
                                  CUDNN_RNN_DOUBLE_BIAS, CUDNN_BIDIRECTIONAL, CUDNN_LINEAR_INPUT,
                                  CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, 40, 96,
                                  96, 2, NULL, 0));
    /* Refused, which leaves the descriptor as it was. */
    SHOW(cudnnSetRNNDescriptor_v8(rnn, CUDNN_RNN_ALGO_PERSIST_STATIC, CUDNN_LSTM, CUDNN_RNN_NO_BIAS,
                                  CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT,
                                  CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, 40, 512, 512, 1, NULL, 0));
    int hidden = 0;
    SHOW(cudnnGetRNNDescriptor_v8(rnn, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                  &hidden, NULL, NULL, NULL, NULL));
    printf("hidden %d\n", hidden);
    SHOW(cudnnRNNForward(NULL, rnn, CUDNN_FWD_MODE_TRAINING, NULL, data, NULL, data, NULL, NULL,
                         NULL, NULL, NULL, NULL, NULL, 0, NULL, 2048, NULL, 0, NULL));
    SHOW(cudnnRNNBackwardData_v8(NULL, rnn, NULL, data, NULL, NULL, data, NULL, NULL, NULL, NULL,
                                 NULL, NULL, NULL, NULL, NULL, 0, NULL, 2048, NULL, 0, NULL));
    SHOW(cudnnRNNBackwardWeights_v8(NULL, rnn, CUDNN_WGRAD_MODE_ADD, NULL, data, NULL, NULL, NULL,
                                    data, NULL, 0, NULL, 2048, NULL, 0, NULL));
}
#endif

#if CUDNN_MAJOR <= 8
static void rnn_legacy(cudnnRNNDescriptor_t rnn, cudnnRNNDataDescriptor_t data)
{
    /* The setters want a handle, and read from it only a compute capability, which must not be 0.
     */
    static char blank[65536];
    cudnnHandle_t handle = memset(blank, 1, sizeof blank);
    cudnnTensorDescriptor_t steps[4];
    for (int i = 0; i < 4; i++) {
        MUST(cudnnCreateTensorDescriptor(&steps[i]));
        MUST(cudnnSetTensorNdDescriptor(steps[i], CUDNN_DATA_FLOAT, 3,
                                        (int[]){i < 3 ? 5 : 2, 24, 1}, (int[]){24, 1, 1}));
    }
    SHOW(cudnnSetRNNDescriptor_v6(handle, rnn, 64, 3, NULL, CUDNN_LINEAR_INPUT,
                                  CUDNN_UNIDIRECTIONAL, CUDNN_LSTM, CUDNN_RNN_ALGO_STANDARD,
                                  CUDNN_DATA_FLOAT));
    SHOW(cudnnSetRNNProjectionLayers(handle, rnn, 32, 0));
    SHOW(cudnnSetRNNBiasMode(rnn, CUDNN_RNN_SINGLE_INP_BIAS));
    SHOW(cudnnSetRNNMatrixMathType(rnn, CUDNN_TENSOR_OP_MATH));
    SHOW(cudnnSetRNNPaddingMode(rnn, CUDNN_RNN_PADDED_IO_ENABLED));
    SHOW(cudnnRNNSetClip(handle, rnn, CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN, -2, 2));
    SHOW(cudnnRNNForwardInference(NULL, rnn, 4, steps, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                  steps, NULL, NULL, NULL, NULL, NULL, NULL, 64));

    /* Setting it anew puts all those options back. */
#if CUDNN_MAJOR == 7
    SHOW(cudnnSetRNNDescriptor_v5(rnn, 48, 1, NULL, CUDNN_LINEAR_INPUT, CUDNN_UNIDIRECTIONAL,
                                  CUDNN_RNN_TANH, CUDNN_DATA_FLOAT));
#else
    SHOW(cudnnSetRNNDescriptor_v6(handle, rnn, 48, 1, NULL, CUDNN_LINEAR_INPUT,
                                  CUDNN_UNIDIRECTIONAL, CUDNN_RNN_TANH, CUDNN_RNN_ALGO_STANDARD,
                                  CUDNN_DATA_FLOAT));
#endif
    SHOW(cudnnRNNBackwardWeights(NULL, rnn, 3, steps, NULL, NULL, NULL, steps, NULL, NULL, 64, NULL,
                                 NULL, NULL, 0));
    if (CUDNN_MAJOR == 7 || CUDNN_MINOR >= 9) /* 8.3 crashes on the null handle */
        SHOW(cudnnRNNForwardTrainingEx(NULL, rnn, data, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                       data, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                       NULL, NULL, NULL, NULL, NULL, 64, NULL, 0));
    for (int i = 0; i < 4; i++)
        MUST(cudnnDestroyTensorDescriptor(steps[i]));
}
#endif

static void rnns(void)
{
    cudnnRNNDescriptor_t rnn;
    cudnnRNNDataDescriptor_t data;
    MUST(cudnnCreateRNNDescriptor(&rnn));
    MUST(cudnnCreateRNNDataDescriptor(&data));
    SHOW(cudnnSetRNNDataDescriptor(data, CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
                                   9, 3, 40, (int[]){9, 7, 2}, NULL));
#if CUDNN_MAJOR >= 8
    rnn_v8(rnn, data);
#endif
#if CUDNN_MAJOR <= 8
    rnn_legacy(rnn, data);
#endif
    MUST(cudnnDestroyRNNDataDescriptor(data));
    MUST(cudnnDestroyRNNDescriptor(rnn));
}

int main(void)
{
    /* The first call is where the shim does most, and the loader's error has to outlast it. */
    printf("%p\n", dlopen("libnot-there.so", RTLD_NOW));
    errno = EILSEQ;
    size_t version = cudnnGetVersion();
    printf("version %zu, errno %d\n", version, errno);
    const char *error = dlerror();
    printf("dlerror: %s\n", error ? error : "none");
    convolutions();
    layers();
    rnns();
    printf("dlerror: %s\n", dlerror() ? "some" : "none");
    return 3;
}
