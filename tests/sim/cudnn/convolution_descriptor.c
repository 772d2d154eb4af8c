/* The legacy convolution descriptor. */
#include "cudnn/convolution.h"

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t *descriptor)
{
    ENTER();
    SIM_TRY(CREATE(descriptor, SIM_CONVOLUTION, sizeof **descriptor));
    (*descriptor)->groups = 1;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t descriptor)
{
    ENTER();
    return destroy(descriptor, SIM_CONVOLUTION);
}

static cudnnStatus_t set_window(cudnnConvolutionDescriptor_t descriptor, int rank, const int *pad,
                                const int *stride, const int *dilation, cudnnConvolutionMode_t mode,
                                cudnnDataType_t compute_type)
{
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    REQUIRE(rank > 0 && pad && stride && dilation);
    SUPPORT(rank <= MAX_SPATIAL);
    struct window window = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        REQUIRE(pad[i] >= 0 && stride[i] > 0 && dilation[i] > 0);
        window.pad[i] = pad[i];
        window.stride[i] = stride[i];
        window.dilation[i] = dilation[i];
    }
    descriptor->window = window;
    descriptor->mode = mode;
    descriptor->compute_type = compute_type;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t descriptor, int pad_h,
                                              int pad_w, int stride_h, int stride_w, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type)
{
    ENTER();
    return set_window(descriptor, 2, (int[]){pad_h, pad_w}, (int[]){stride_h, stride_w},
                      (int[]){dilation_h, dilation_w}, mode, compute_type);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t descriptor, int rank,
                                              const int pad[], const int stride[],
                                              const int dilation[], cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type)
{
    ENTER();
    return set_window(descriptor, rank, pad, stride, dilation, mode, compute_type);
}

cudnnStatus_t cudnnGetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t descriptor,
                                              int requested, int *rank, int pad[], int stride[],
                                              int dilation[], cudnnConvolutionMode_t *mode,
                                              cudnnDataType_t *compute_type)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    REQUIRE(pad && stride && dilation);
    for (int i = 0; i < requested && i < descriptor->window.rank; i++) {
        pad[i] = descriptor->window.pad[i];
        stride[i] = descriptor->window.stride[i];
        dilation[i] = descriptor->window.dilation[i];
    }
    GIVE(rank, descriptor->window.rank);
    GIVE(mode, descriptor->mode);
    GIVE(compute_type, descriptor->compute_type);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t descriptor, int groups)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    REQUIRE(groups > 0);
    descriptor->groups = groups;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionGroupCount(cudnnConvolutionDescriptor_t descriptor, int *groups)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    GIVE(groups, descriptor->groups);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t descriptor,
                                          cudnnMathType_t math)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    descriptor->math = math;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionMathType(cudnnConvolutionDescriptor_t descriptor,
                                          cudnnMathType_t *math)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    GIVE(math, descriptor->math);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t convolution_output_dims(cudnnConvolutionDescriptor_t descriptor,
                                      const struct shape *x, const struct shape *w, int rank,
                                      int *dims)
{
    REQUIRE_LIVE(descriptor, SIM_CONVOLUTION);
    const struct window *window = &descriptor->window;
    REQUIRE(x && w && dims);
    REQUIRE(x->rank == rank && w->rank == rank && window->rank == rank - 2);
    REQUIRE(x->dims[1] == (int64_t)w->dims[1] * descriptor->groups);
    dims[0] = x->dims[0];
    dims[1] = w->dims[0];
    for (int i = 0; i < window->rank; i++) {
        int64_t padded = x->dims[i + 2] + 2 * (int64_t)window->pad[i];
        int64_t reach = (int64_t)(w->dims[i + 2] - 1) * window->dilation[i] + 1;
        REQUIRE(padded >= reach);
        dims[i + 2] = (int)(1 + (padded - reach) / window->stride[i]);
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t descriptor,
                                                    cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t w, int rank, int dims[])
{
    ENTER();
    return convolution_output_dims(descriptor, tensor_shape(x), filter_shape(w), rank, dims);
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t descriptor,
                                                    cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t filter, int *n, int *c,
                                                    int *h, int *w)
{
    ENTER();
    int dims[4] = {0}, *outputs[] = {n, c, h, w};
    SIM_TRY(convolution_output_dims(descriptor, tensor_shape(x), filter_shape(filter), 4, dims));
    for (int i = 0; i < 4; i++)
        GIVE(outputs[i], dims[i]);
    return CUDNN_STATUS_SUCCESS;
}
