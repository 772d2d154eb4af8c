/* The RNN setters and weight queries that cuDNN 9 removed. */
#include "cudnn/rnn.h"

#if CUDNN_MAJOR < 9

struct cudnnPersistentRNNPlan {
    struct sim_object object;
    int batch;
};

static cudnnStatus_t set_rnn(cudnnRNNDescriptor_t descriptor, int hidden, int layers,
                             cudnnDropoutDescriptor_t dropout, cudnnRNNInputMode_t input_mode,
                             cudnnDirectionMode_t direction, cudnnRNNMode_t cell,
                             cudnnRNNAlgo_t algo, cudnnDataType_t precision)
{
    REQUIRE_LIVE(descriptor, SIM_RNN);
    struct rnn rnn = {
        .algo = algo,
        .cell = cell,
        .bias = CUDNN_RNN_DOUBLE_BIAS,
        .direction = direction,
        .input_mode = input_mode,
        .precision = precision,
        .hidden = hidden,
        .projection = hidden,
        .layers = layers,
        .dropout = dropout,
    };
    SIM_TRY(rnn_check(&rnn));
    descriptor->rnn = rnn;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetRNNDescriptor_v6(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                       int hidden, int layers, cudnnDropoutDescriptor_t dropout,
                                       cudnnRNNInputMode_t input_mode,
                                       cudnnDirectionMode_t direction, cudnnRNNMode_t cell,
                                       cudnnRNNAlgo_t algo, cudnnDataType_t precision)
{
    ENTER();
    REQUIRE_LIVE(handle, SIM_HANDLE);
    return set_rnn(descriptor, hidden, layers, dropout, input_mode, direction, cell, algo,
                   precision);
}

#if CUDNN_MAJOR < 8
cudnnStatus_t cudnnSetRNNDescriptor(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                    int hidden, int layers, cudnnDropoutDescriptor_t dropout,
                                    cudnnRNNInputMode_t input_mode, cudnnDirectionMode_t direction,
                                    cudnnRNNMode_t cell, cudnnRNNAlgo_t algo,
                                    cudnnDataType_t precision)
{
    ENTER();
    REQUIRE_LIVE(handle, SIM_HANDLE);
    return set_rnn(descriptor, hidden, layers, dropout, input_mode, direction, cell, algo,
                   precision);
}

cudnnStatus_t cudnnSetRNNDescriptor_v5(cudnnRNNDescriptor_t descriptor, int hidden, int layers,
                                       cudnnDropoutDescriptor_t dropout,
                                       cudnnRNNInputMode_t input_mode,
                                       cudnnDirectionMode_t direction, cudnnRNNMode_t cell,
                                       cudnnDataType_t precision)
{
    ENTER();
    return set_rnn(descriptor, hidden, layers, dropout, input_mode, direction, cell,
                   CUDNN_RNN_ALGO_STANDARD, precision);
}
#endif

cudnnStatus_t cudnnSetRNNMatrixMathType(cudnnRNNDescriptor_t descriptor, cudnnMathType_t math)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_RNN);
    descriptor->rnn.math = math;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetRNNBiasMode(cudnnRNNDescriptor_t descriptor, cudnnRNNBiasMode_t bias)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_RNN);
    SUPPORT(bias == CUDNN_RNN_DOUBLE_BIAS || descriptor->rnn.algo == CUDNN_RNN_ALGO_STANDARD);
    descriptor->rnn.bias = bias;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetRNNProjectionLayers(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                          int recurrent, int output)
{
    ENTER();
    struct rnn rnn;
    SIM_TRY(rnn_read(&rnn, handle, descriptor));
    SUPPORT(output == 0);
    rnn.projection = recurrent;
    SIM_TRY(rnn_check(&rnn));
    descriptor->rnn = rnn;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreatePersistentRNNPlan(cudnnRNNDescriptor_t descriptor, int batch,
                                           cudnnDataType_t type, cudnnPersistentRNNPlan_t *plan)
{
    (void)type;
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_RNN);
    SIM_TRY(CREATE(plan, SIM_RNN_PLAN, sizeof **plan));
    (*plan)->batch = batch;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetPersistentRNNPlan(cudnnRNNDescriptor_t descriptor,
                                        cudnnPersistentRNNPlan_t plan)
{
    ENTER();
    REQUIRE_LIVE(descriptor, SIM_RNN);
    REQUIRE_LIVE(plan, SIM_RNN_PLAN);
    descriptor->rnn.built_batch = plan->batch;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroyPersistentRNNPlan(cudnnPersistentRNNPlan_t plan)
{
    ENTER();
    return destroy(plan, SIM_RNN_PLAN);
}

static cudnnStatus_t read_with_input(struct rnn *rnn, cudnnHandle_t handle,
                                     cudnnRNNDescriptor_t descriptor, cudnnTensorDescriptor_t step)
{
    const struct shape *x = tensor_shape(step);
    SIM_TRY(rnn_read(rnn, handle, descriptor));
    REQUIRE(x && x->rank >= 2);
    rnn->input = x->dims[1];
    rnn->type = x->type;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetRNNParamsSize(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                    cudnnTensorDescriptor_t x, size_t *size, cudnnDataType_t type)
{
    ENTER();
    struct rnn rnn;
    SIM_TRY(read_with_input(&rnn, handle, descriptor, x));
    GIVE(size, rnn_weight_count(&rnn) * type_size(type));
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetRNNLinLayerMatrixParams(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                              int pseudo_layer, cudnnTensorDescriptor_t x,
                                              cudnnFilterDescriptor_t w_desc, const void *w, int id,
                                              cudnnFilterDescriptor_t filter, void **address)
{
    (void)w_desc;
    ENTER();
    struct rnn rnn;
    struct weight_part matrix, bias;
    SIM_TRY(read_with_input(&rnn, handle, descriptor, x));
    SIM_TRY(rnn_weight_parts(&rnn, pseudo_layer, id, &matrix, &bias));
    REQUIRE_LIVE(filter, SIM_FILTER);
    return rnn_give_part(&matrix, rnn.type, w, &filter->shape, address);
}

cudnnStatus_t cudnnGetRNNLinLayerBiasParams(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                            int pseudo_layer, cudnnTensorDescriptor_t x,
                                            cudnnFilterDescriptor_t w_desc, const void *w, int id,
                                            cudnnFilterDescriptor_t filter, void **address)
{
    (void)w_desc;
    ENTER();
    struct rnn rnn;
    struct weight_part matrix, bias;
    SIM_TRY(read_with_input(&rnn, handle, descriptor, x));
    SIM_TRY(rnn_weight_parts(&rnn, pseudo_layer, id, &matrix, &bias));
    REQUIRE_LIVE(filter, SIM_FILTER);
    return rnn_give_part(&bias, rnn.type, w, &filter->shape, address);
}

#endif
