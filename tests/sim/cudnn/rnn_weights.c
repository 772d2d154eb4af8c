/* The layout of an RNN's weight space: every layer's matrices, then every layer's biases.
 * PyTorch checks that the gates of one layer lie side by side. */
#include "cudnn/rnn.h"

static int gate_count(const struct rnn *rnn)
{
    static const int gates[] = {
        [CUDNN_RNN_RELU] = 1, [CUDNN_RNN_TANH] = 1, [CUDNN_LSTM] = 4, [CUDNN_GRU] = 3};
    return gates[rnn->cell];
}

static int pseudo_layer_count(const struct rnn *rnn)
{
    return rnn->layers * rnn_directions(rnn);
}

/* A layer's ids are its input gates, then its recurrent gates, then the projection. */
static struct weight_part matrix_size(const struct rnn *rnn, int pseudo_layer, int id)
{
    int gates = gate_count(rnn), directions = rnn_directions(rnn);
    if (id == 2 * gates) {
        int rows = rnn->projection == rnn->hidden ? 0 : rnn->projection;
        return (struct weight_part){.rows = rows, .columns = rnn->hidden};
    }
    if (id >= gates)
        return (struct weight_part){.rows = rnn->hidden, .columns = rnn->projection};
    if (pseudo_layer >= directions)
        return (struct weight_part){.rows = rnn->hidden, .columns = rnn->projection * directions};
    int rows = rnn->input_mode == CUDNN_SKIP_INPUT ? 0 : rnn->hidden;
    return (struct weight_part){.rows = rows, .columns = rnn->input};
}

static struct weight_part bias_size(const struct rnn *rnn, int pseudo_layer, int id)
{
    (void)pseudo_layer;
    int gates = gate_count(rnn);
    cudnnRNNBiasMode_t single = id < gates ? CUDNN_RNN_SINGLE_INP_BIAS : CUDNN_RNN_SINGLE_REC_BIAS;
    bool present = id < 2 * gates && (rnn->bias == CUDNN_RNN_DOUBLE_BIAS || rnn->bias == single);
    return (struct weight_part){.rows = present ? rnn->hidden : 0, .columns = 1};
}

/* Counts the elements of the matrices, or of the biases, that come before this one. */
static size_t count_before(const struct rnn *rnn,
                           struct weight_part (*size_of)(const struct rnn *, int, int),
                           int pseudo_layer, int id)
{
    int ids = 2 * gate_count(rnn) + 1;
    size_t count = 0;
    for (int i = 0; i < pseudo_layer * ids + id; i++) {
        struct weight_part part = size_of(rnn, i / ids, i % ids);
        count += (size_t)part.rows * part.columns;
    }
    return count;
}

size_t rnn_weight_count(const struct rnn *rnn)
{
    return count_before(rnn, matrix_size, pseudo_layer_count(rnn), 0) +
           count_before(rnn, bias_size, pseudo_layer_count(rnn), 0);
}

cudnnStatus_t rnn_weight_parts(const struct rnn *rnn, int pseudo_layer, int id,
                               struct weight_part *matrix, struct weight_part *bias)
{
    REQUIRE(pseudo_layer >= 0 && pseudo_layer < pseudo_layer_count(rnn));
    REQUIRE(id >= 0 && id <= 2 * gate_count(rnn));
    *matrix = matrix_size(rnn, pseudo_layer, id);
    matrix->offset = count_before(rnn, matrix_size, pseudo_layer, id);
    *bias = bias_size(rnn, pseudo_layer, id);
    bias->offset = count_before(rnn, matrix_size, pseudo_layer_count(rnn), 0) +
                   count_before(rnn, bias_size, pseudo_layer, id);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t rnn_give_part(const struct weight_part *part, cudnnDataType_t type, const void *space,
                            struct shape *shape, void **address)
{
    uintptr_t start = (uintptr_t)space + part->offset * type_size(type);
    GIVE(address, part->rows ? (void *)start : NULL);
    if (!shape)
        return CUDNN_STATUS_SUCCESS;
    if (!part->rows) {
        *shape = (struct shape){.type = type};
        return CUDNN_STATUS_SUCCESS;
    }
    return shape_set_packed(shape, type, CUDNN_TENSOR_NCHW, 3,
                            (int[]){1, part->rows, part->columns});
}

#if CUDNN_MAJOR >= 8
cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                         size_t *size)
{
    ENTER();
    struct rnn rnn;
    SIM_TRY(rnn_read(&rnn, handle, descriptor));
    GIVE(size, rnn_weight_count(&rnn) * type_size(rnn.type));
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t give_as_tensor(const struct weight_part *part, cudnnDataType_t type,
                                    const void *space, cudnnTensorDescriptor_t tensor,
                                    void **address)
{
    if (tensor)
        REQUIRE_LIVE(tensor, SIM_TENSOR);
    return rnn_give_part(part, type, space, tensor ? &tensor->shape : NULL, address);
}

cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t handle, cudnnRNNDescriptor_t descriptor,
                                      int32_t pseudo_layer, size_t space_size, const void *space,
                                      int32_t id, cudnnTensorDescriptor_t matrix_desc,
                                      void **matrix_address, cudnnTensorDescriptor_t bias_desc,
                                      void **bias_address)
{
    (void)space_size;
    ENTER();
    struct rnn rnn;
    struct weight_part matrix, bias;
    SIM_TRY(rnn_read(&rnn, handle, descriptor));
    SIM_TRY(rnn_weight_parts(&rnn, pseudo_layer, id, &matrix, &bias));
    SIM_TRY(give_as_tensor(&matrix, rnn.type, space, matrix_desc, matrix_address));
    return give_as_tensor(&bias, rnn.type, space, bias_desc, bias_address);
}
#endif
