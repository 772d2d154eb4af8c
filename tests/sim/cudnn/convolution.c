#include "cudnn/convolution.h"

#define ALGORITHM(pass, name, accepts)                                                             \
    {                                                                                              \
        CUDNN_CONVOLUTION_##pass##_ALGO_##name, #name, accepts                                     \
    }

static const struct {
    const char *kind, *function;
    struct algorithm algorithms[MAX_ALGORITHMS + 1];
} passes[] = {
    [FORWARD] = {"conv_forward",
                 "cudnnConvolutionForward",
                 {
                     ALGORITHM(FWD, IMPLICIT_PRECOMP_GEMM, ANY_SHAPE),
                     ALGORITHM(FWD, IMPLICIT_GEMM, ANY_SHAPE),
                     ALGORITHM(FWD, GEMM, ANY_SHAPE),
                     ALGORITHM(FWD, WINOGRAD, UNIT_STRIDE_3X3),
                     ALGORITHM(FWD, WINOGRAD_NONFUSED, UNIT_STRIDE_3X3),
                     ALGORITHM(FWD, FFT, UNIT_STRIDE),
                     ALGORITHM(FWD, FFT_TILING, UNIT_STRIDE),
                     ALGORITHM(FWD, DIRECT, NO_SHAPE),
                 }},
    [BACKWARD_DATA] = {"conv_backward_data",
                       "cudnnConvolutionBackwardData",
                       {
                           ALGORITHM(BWD_DATA, 1, ANY_SHAPE),
                           ALGORITHM(BWD_DATA, 0, ANY_SHAPE),
                           ALGORITHM(BWD_DATA, WINOGRAD, UNIT_STRIDE_3X3),
                           ALGORITHM(BWD_DATA, WINOGRAD_NONFUSED, UNIT_STRIDE_3X3),
                           ALGORITHM(BWD_DATA, FFT, UNIT_STRIDE),
                           ALGORITHM(BWD_DATA, FFT_TILING, UNIT_STRIDE),
                       }},
    [BACKWARD_FILTER] = {"conv_backward_filter",
                         "cudnnConvolutionBackwardFilter",
                         {
                             ALGORITHM(BWD_FILTER, 1, ANY_SHAPE),
                             ALGORITHM(BWD_FILTER, 0, ANY_SHAPE),
                             ALGORITHM(BWD_FILTER, 3, ANY_SHAPE),
                             ALGORITHM(BWD_FILTER, WINOGRAD_NONFUSED, UNIT_STRIDE_3X3),
                             ALGORITHM(BWD_FILTER, FFT, UNIT_STRIDE),
                             ALGORITHM(BWD_FILTER, FFT_TILING, UNIT_STRIDE),
                             ALGORITHM(BWD_FILTER, WINOGRAD, NO_SHAPE),
                         }},
};

const struct algorithm *convolution_algorithms(enum pass pass)
{
    return passes[pass].algorithms;
}

cudnnStatus_t convolution_from_descriptors(struct convolution *convolution, enum pass pass,
                                           cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                           cudnnFilterDescriptor_t w,
                                           cudnnConvolutionDescriptor_t descriptor,
                                           cudnnTensorDescriptor_t y)
{
    int expected[CUDNN_DIM_MAX] = {0};
    REQUIRE_LIVE(handle, SIM_HANDLE);
    REQUIRE(tensor_shape(x) && filter_shape(w) && tensor_shape(y));
    SIM_TRY(convolution_output_dims(descriptor, &x->shape, &w->shape, y->shape.rank, expected));
    for (int i = 0; i < y->shape.rank; i++)
        REQUIRE(y->shape.dims[i] == expected[i]);
    *convolution = (struct convolution){
        .pass = pass,
        .x = x->shape,
        .w = w->shape,
        .y = y->shape,
        .window = descriptor->window,
        .groups = descriptor->groups,
        .math = descriptor->math,
    };
    return CUDNN_STATUS_SUCCESS;
}

void convolution_start(struct operation *operation, const char *function,
                       const struct convolution *convolution)
{
    const struct shape *x = &convolution->x, *w = &convolution->w, *y = &convolution->y;
    const struct window *window = &convolution->window;
    enum pass pass = convolution->pass;

    operation_start(operation, function ? function : passes[pass].function, passes[pass].kind);
    describe(operation, " dtype=%s", type_name(x->type));
    describe_list(operation, "x", x->dims, x->rank);
    describe_list(operation, "w", w->dims, w->rank);
    describe_list(operation, "pad", window->pad, window->rank);
    describe_list(operation, "stride", window->stride, window->rank);
    describe_list(operation, "dilation", window->dilation, window->rank);
    describe(operation, " groups=%d layout=%s", convolution->groups,
             x->strides[1] == 1 && x->strides[x->rank - 1] > 1 ? "NHWC" : "NCHW");

    size_t multiplications = shape_count(y) * (shape_count(w) / w->dims[0]);
    operation->default_ns += multiplications / 5000;
    const struct shape *outputs[] = {[FORWARD] = y, [BACKWARD_DATA] = x, [BACKWARD_FILTER] = w};
    operation->output_type = outputs[pass]->type;
    operation->output_count = shape_count(outputs[pass]);
}

static bool accepts(const struct algorithm *algorithm, const struct convolution *convolution)
{
    const struct window *window = &convolution->window;
    bool unit_stride = true, is_3x3 = window->rank == 2;
    for (int i = 0; i < window->rank; i++) {
        unit_stride &= window->stride[i] == 1 && window->dilation[i] == 1;
        is_3x3 &= convolution->w.dims[i + 2] == 3;
    }
    return algorithm->accepts == ANY_SHAPE || (algorithm->accepts == UNIT_STRIDE && unit_stride) ||
           (algorithm->accepts == UNIT_STRIDE_3X3 && unit_stride && is_3x3);
}

cudnnStatus_t convolution_prepare(struct operation *operation, const char *function,
                                  const struct convolution *convolution, int value,
                                  size_t *workspace)
{
    const struct algorithm *algorithms = convolution_algorithms(convolution->pass);
    int place = 0;
    while (algorithms[place].name && algorithms[place].value != value)
        place++;
    REQUIRE(algorithms[place].name);
    SUPPORT(accepts(&algorithms[place], convolution));

    convolution_start(operation, function, convolution);
    describe(operation, " math=%d algo=%s", convolution->math, algorithms[place].name);
    operation->default_ns += operation->default_ns * place / 4;

    /* Algorithm 0 of each pass needs no workspace, as in cuDNN. */
    struct effects effects = operation_preview(operation);
    *workspace = effects.workspace >= 0 ? (size_t)effects.workspace : (size_t)value * DEFAULT_BYTES;
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t run(const char *function, cudnnHandle_t handle,
                         const struct convolution *convolution, int algorithm,
                         size_t workspace_size, void *output)
{
    struct operation operation;
    size_t needed = 0;
    SIM_TRY(convolution_prepare(&operation, function, convolution, algorithm, &needed));
    REQUIRE(workspace_size >= needed);
    operation.output = output;
    return operation_run(&operation, handle);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha,
                                      cudnnTensorDescriptor_t x_desc, const void *x,
                                      cudnnFilterDescriptor_t w_desc, const void *w,
                                      cudnnConvolutionDescriptor_t descriptor,
                                      cudnnConvolutionFwdAlgo_t algorithm, void *workspace,
                                      size_t workspace_size, const void *beta,
                                      cudnnTensorDescriptor_t y_desc, void *y)
{
    ENTER_OPERATION();
    struct convolution problem;
    SIM_TRY(convolution_from_descriptors(&problem, FORWARD, handle, x_desc, w_desc, descriptor,
                                         y_desc));
    return run(__func__, handle, &problem, algorithm, workspace_size, y);
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t x_desc, const void *x,
    cudnnFilterDescriptor_t w_desc, const void *w, cudnnConvolutionDescriptor_t descriptor,
    cudnnConvolutionFwdAlgo_t algorithm, void *workspace, size_t workspace_size, const void *alpha2,
    cudnnTensorDescriptor_t z_desc, const void *z, cudnnTensorDescriptor_t bias_desc,
    const void *bias, cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t y_desc,
    void *y)
{
    ENTER_OPERATION();
    struct convolution problem;
    SIM_TRY(convolution_from_descriptors(&problem, FORWARD, handle, x_desc, w_desc, descriptor,
                                         y_desc));
    return run(__func__, handle, &problem, algorithm, workspace_size, y);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t w_desc, const void *w,
                                           cudnnTensorDescriptor_t dy_desc, const void *dy,
                                           cudnnConvolutionDescriptor_t descriptor,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void *workspace,
                                           size_t workspace_size, const void *beta,
                                           cudnnTensorDescriptor_t dx_desc, void *dx)
{
    ENTER_OPERATION();
    struct convolution problem;
    SIM_TRY(convolution_from_descriptors(&problem, BACKWARD_DATA, handle, dx_desc, w_desc,
                                         descriptor, dy_desc));
    return run(__func__, handle, &problem, algorithm, workspace_size, dx);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(
    cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t x_desc, const void *x,
    cudnnTensorDescriptor_t dy_desc, const void *dy, cudnnConvolutionDescriptor_t descriptor,
    cudnnConvolutionBwdFilterAlgo_t algorithm, void *workspace, size_t workspace_size,
    const void *beta, cudnnFilterDescriptor_t dw_desc, void *dw)
{
    ENTER_OPERATION();
    struct convolution problem;
    SIM_TRY(convolution_from_descriptors(&problem, BACKWARD_FILTER, handle, x_desc, dw_desc,
                                         descriptor, dy_desc));
    return run(__func__, handle, &problem, algorithm, workspace_size, dw);
}
