/* Lets cuDNN find the fastest algorithms for one 3x3 convolution, then runs its forward pass and
 * both backward passes with them. */
#include <string.h>

#include "common.h"

enum {
    BATCH = 8,
    CHANNELS = 32,
    FILTERS = 64,
    SIDE = 28,
    KERNEL = 3,
    CANDIDATES = 8
};

struct layer {
    cudnnTensorDescriptor_t x_desc, y_desc;
    cudnnFilterDescriptor_t w_desc;
    cudnnConvolutionDescriptor_t conv;
    float *x, *dx, *w, *dw, *y;
    cudnnConvolutionFwdAlgoPerf_t forward[CANDIDATES];
    cudnnConvolutionBwdDataAlgoPerf_t data[CANDIDATES];
    cudnnConvolutionBwdFilterAlgoPerf_t filter[CANDIDATES];
    size_t workspace_size;
    void *workspace;
};

static void create_layer(struct layer *layer)
{
    CUDNN(cudnnCreateTensorDescriptor(&layer->x_desc));
    CUDNN(cudnnSetTensor4dDescriptor(layer->x_desc, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, BATCH,
                                     CHANNELS, SIDE, SIDE));
    CUDNN(cudnnCreateFilterDescriptor(&layer->w_desc));
    CUDNN(cudnnSetFilter4dDescriptor(layer->w_desc, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, FILTERS,
                                     CHANNELS, KERNEL, KERNEL));
    CUDNN(cudnnCreateConvolutionDescriptor(&layer->conv));
    CUDNN(cudnnSetConvolution2dDescriptor(layer->conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                          CUDNN_DATA_FLOAT));
    int n, c, h, w;
    CUDNN(cudnnGetConvolution2dForwardOutputDim(layer->conv, layer->x_desc, layer->w_desc, &n, &c,
                                                &h, &w));
    CUDNN(cudnnCreateTensorDescriptor(&layer->y_desc));
    CUDNN(
        cudnnSetTensor4dDescriptor(layer->y_desc, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, h, w));

    size_t inputs = BATCH * CHANNELS * SIDE * SIDE, weights = FILTERS * CHANNELS * KERNEL * KERNEL;
    layer->x = random_floats(inputs);
    layer->dx = device_buffer(inputs * sizeof(float));
    layer->w = random_floats(weights);
    layer->dw = device_buffer(weights * sizeof(float));
    layer->y = device_buffer((size_t)n * c * h * w * sizeof(float));
}

static void find_algorithms(struct layer *l, cudnnHandle_t cudnn)
{
    int found;
    CUDNN(cudnnFindConvolutionForwardAlgorithm(cudnn, l->x_desc, l->w_desc, l->conv, l->y_desc,
                                               CANDIDATES, &found, l->forward));
    CUDNN(cudnnFindConvolutionBackwardDataAlgorithm(cudnn, l->w_desc, l->y_desc, l->conv, l->x_desc,
                                                    CANDIDATES, &found, l->data));
    CUDNN(cudnnFindConvolutionBackwardFilterAlgorithm(cudnn, l->x_desc, l->y_desc, l->conv,
                                                      l->w_desc, CANDIDATES, &found, l->filter));

    /* The results come fastest first. */
    l->workspace_size = l->forward[0].memory;
    if (l->data[0].memory > l->workspace_size)
        l->workspace_size = l->data[0].memory;
    if (l->filter[0].memory > l->workspace_size)
        l->workspace_size = l->filter[0].memory;
    l->workspace = device_buffer(l->workspace_size);
}

/* A winner was timed with its math type, and may be slower or fail without it. The output stands
 * in for its own gradient. */
static void run_step(const struct layer *l, cudnnHandle_t cudnn)
{
    const float one = 1, zero = 0;
    CUDNN(cudnnSetConvolutionMathType(l->conv, l->forward[0].mathType));
    CUDNN(cudnnConvolutionForward(cudnn, &one, l->x_desc, l->x, l->w_desc, l->w, l->conv,
                                  l->forward[0].algo, l->workspace, l->workspace_size, &zero,
                                  l->y_desc, l->y));
    CUDNN(cudnnSetConvolutionMathType(l->conv, l->data[0].mathType));
    CUDNN(cudnnConvolutionBackwardData(cudnn, &one, l->w_desc, l->w, l->y_desc, l->y, l->conv,
                                       l->data[0].algo, l->workspace, l->workspace_size, &zero,
                                       l->x_desc, l->dx));
    CUDNN(cudnnSetConvolutionMathType(l->conv, l->filter[0].mathType));
    CUDNN(cudnnConvolutionBackwardFilter(cudnn, &one, l->x_desc, l->x, l->y_desc, l->y, l->conv,
                                         l->filter[0].algo, l->workspace, l->workspace_size, &zero,
                                         l->w_desc, l->dw));
}

static void destroy_layer(struct layer *layer)
{
    void *buffers[] = {layer->x, layer->dx, layer->w, layer->dw, layer->y, layer->workspace};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        CUDA(cudaFree(buffers[i]));
    CUDNN(cudnnDestroyConvolutionDescriptor(layer->conv));
    CUDNN(cudnnDestroyFilterDescriptor(layer->w_desc));
    CUDNN(cudnnDestroyTensorDescriptor(layer->y_desc));
    CUDNN(cudnnDestroyTensorDescriptor(layer->x_desc));
}

int main(int argc, char **argv)
{
    int steps = 10;
    if (argc == 3 && strcmp(argv[1], "--steps") == 0) {
        steps = positive_number(argv[2]);
    } else if (argc != 1) {
        fputs("usage: conv [--steps N]\n", stderr);
        return 2;
    }

    struct cudaDeviceProp device;
    cudnnHandle_t cudnn;
    struct layer layer;
    CUDA(cudaGetDeviceProperties(&device, 0));
    CUDNN(cudnnCreate(&cudnn));
    create_layer(&layer);
    find_algorithms(&layer, cudnn);
    for (int step = 0; step < steps; step++)
        run_step(&layer, cudnn);
    CUDA(cudaDeviceSynchronize());
    printf("Ran a convolution for %d steps with algorithms %d, %d and %d on %s\n", steps,
           layer.forward[0].algo, layer.data[0].algo, layer.filter[0].algo, device.name);
    destroy_layer(&layer);
    CUDNN(cudnnDestroy(cudnn));
    return 0;
}
