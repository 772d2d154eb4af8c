#include "read/log_functions.h"

#include <string.h>

#define CONV log_describe_conv
#define RNN log_describe_rnn
#define LAYER log_describe_layer

/* The first that matches holds. With no describer, the log does not show the shape. */
static const struct log_rule rules[] = {
    {"Create", CLASS_SELECTION, "create_handle", NULL, NULL},

    {"RNNForward*", CLASS_OPERATION, "rnn_forward", RNN, "xDesc"},
    {"RNNBackwardData_v8", CLASS_OPERATION, "rnn_backward_data", RNN, "xDesc"},
    {"RNNBackwardData*", CLASS_OPERATION, "rnn_backward_data", RNN, "dxDesc"},
    {"RNNBackwardWeights*", CLASS_OPERATION, "rnn_backward_weights", RNN, "xDesc"},
    {"FindRNNForward*", CLASS_SELECTION, "rnn_forward", RNN, "xDesc"},
    {"FindRNNBackwardData*", CLASS_SELECTION, "rnn_backward_data", RNN, "dxDesc"},
    {"FindRNNBackwardWeights*", CLASS_SELECTION, "rnn_backward_weights", RNN, "xDesc"},
    {"BuildRNNDynamic", CLASS_SELECTION, "rnn_plan", RNN, NULL},
    {"CreatePersistentRNNPlan", CLASS_SELECTION, "rnn_plan", RNN, NULL},

    {"ConvolutionForward", CLASS_OPERATION, "conv_forward", CONV, NULL},
    {"ConvolutionBiasActivationForward", CLASS_OPERATION, "conv_forward", CONV, NULL},
    {"ConvolutionBackwardData", CLASS_OPERATION, "conv_backward_data", CONV, LAST_TENSOR},
    {"ConvolutionBackwardFilter", CLASS_OPERATION, "conv_backward_filter", CONV, NULL},
    {"*AlgorithmMaxCount", CLASS_SELECTION, NULL, NULL, NULL},
    {"*ConvolutionForwardAlgorithm*", CLASS_SELECTION, "conv_forward", CONV, NULL},
    {"*ConvolutionBackwardDataAlgorithm*", CLASS_SELECTION, "conv_backward_data", CONV,
     LAST_TENSOR},
    {"*ConvolutionBackwardFilterAlgorithm*", CLASS_SELECTION, "conv_backward_filter", CONV, NULL},

    {"BackendExecute", CLASS_OPERATION, "graph", log_describe_plan, NULL},
    {"Backend*CudaGraph", CLASS_SELECTION, "graph", log_describe_plan, NULL},
    {"BackendFinalize", CLASS_SELECTION, "graph", log_describe_planning, NULL},

    {"PoolingForward", CLASS_OPERATION, "pooling_forward", LAYER, NULL},
    {"PoolingBackward", CLASS_OPERATION, "pooling_backward", LAYER, LAST_TENSOR},
    {"ActivationForward", CLASS_OPERATION, "activation_forward", LAYER, NULL},
    {"ActivationBackward", CLASS_OPERATION, "activation_backward", LAYER, LAST_TENSOR},
    {"SoftmaxForward", CLASS_OPERATION, "softmax_forward", LAYER, NULL},
    {"SoftmaxBackward", CLASS_OPERATION, "softmax_backward", LAYER, LAST_TENSOR},
    {"DropoutForward", CLASS_OPERATION, "dropout_forward", LAYER, NULL},
    {"DropoutBackward", CLASS_OPERATION, "dropout_backward", LAYER, LAST_TENSOR},
    {"CTCLoss*", CLASS_OPERATION, "ctc_loss", LAYER, NULL},
    {"BatchNormalizationForwardInference", CLASS_OPERATION, "batch_norm_inference", LAYER, NULL},
    {"BatchNormalizationForwardTraining*", CLASS_OPERATION, "batch_norm_forward", LAYER, NULL},
    {"BatchNormalizationBackward*", CLASS_OPERATION, "batch_norm_backward", LAYER, NULL},
    {"NormalizationForwardInference", CLASS_OPERATION, "norm_inference", LAYER, NULL},
    {"NormalizationForwardTraining", CLASS_OPERATION, "norm_forward", LAYER, NULL},
    {"NormalizationBackward", CLASS_OPERATION, "norm_backward", LAYER, NULL},
    {"LRNCrossChannelForward", CLASS_OPERATION, "lrn_forward", LAYER, NULL},
    {"LRNCrossChannelBackward", CLASS_OPERATION, "lrn_backward", LAYER, "xDesc"},
    {"DivisiveNormalizationForward", CLASS_OPERATION, "divisive_norm_forward", LAYER, NULL},
    {"DivisiveNormalizationBackward", CLASS_OPERATION, "divisive_norm_backward", LAYER, NULL},
    {"ConvolutionBackwardBias", CLASS_OPERATION, "bias_backward", LAYER, NULL},
    {"AddTensor", CLASS_OPERATION, "add_tensor", LAYER, LAST_TENSOR},
    {"OpTensor", CLASS_OPERATION, "op_tensor", LAYER, LAST_TENSOR},
    {"ReduceTensor", CLASS_OPERATION, "reduce_tensor", LAYER, NULL},
    {"SetTensor", CLASS_OPERATION, "set_tensor", LAYER, NULL},
    {"ScaleTensor", CLASS_OPERATION, "scale_tensor", LAYER, NULL},
    {"TransformTensor*", CLASS_OPERATION, "transform_tensor", LAYER, NULL},
    {"TransformFilter", CLASS_OPERATION, "transform_tensor", LAYER, "srcDesc"},
    {"ReorderFilterAndBias", CLASS_OPERATION, "reorder_filter", LAYER, "filterDesc"},
    {"Im2Col", CLASS_OPERATION, "im2col", LAYER, NULL},
    {"SpatialTfGridGeneratorForward", CLASS_OPERATION, "grid_generator_forward", NULL, NULL},
    {"SpatialTfGridGeneratorBackward", CLASS_OPERATION, "grid_generator_backward", NULL, NULL},
    {"SpatialTfSamplerForward", CLASS_OPERATION, "grid_sampler_forward", LAYER, NULL},
    {"SpatialTfSamplerBackward", CLASS_OPERATION, "grid_sampler_backward", LAYER, NULL},
    {"MultiHeadAttnForward", CLASS_OPERATION, "attention_forward", LAYER, "qDesc"},
    {"MultiHeadAttnBackwardData", CLASS_OPERATION, "attention_backward_data", LAYER, "dqDesc"},
    {"MultiHeadAttnBackwardWeights", CLASS_OPERATION, "attention_backward_weights", LAYER, "qDesc"},
    {"MakeFusedOpsPlan", CLASS_SELECTION, "fused_ops", NULL, NULL},
    {"FusedOpsExecute", CLASS_OPERATION, "fused_ops", NULL, NULL},
    {"*CausalConv1d*Forward", CLASS_OPERATION, "causal_conv_forward", NULL, NULL},
    {"*CausalConv1d*Backward", CLASS_OPERATION, "causal_conv_backward", NULL, NULL},
    {"Gnn*Forward", CLASS_OPERATION, "gnn_forward", NULL, NULL},
    {"Gnn*Backward", CLASS_OPERATION, "gnn_backward", NULL, NULL},
};

/* Public functions that cuDNN calls itself, and logs as the next records of the thread. */
static const struct {
    const char *outer;
    int until;
    const char *inner[4];
} nestings[] = {
    {"cudnnSetTensor4dDescriptor", 9, {"cudnnSetTensor4dDescriptorEx"}},
    {"cudnnSetPooling2dDescriptor", 9, {"cudnnSetPoolingNdDescriptor"}},
    {"cudnnSetFilter4dDescriptor", 7, {"cudnnSetFilterNdDescriptor"}},
    {"cudnnSetConvolution2dDescriptor", 7, {"cudnnSetConvolutionNdDescriptor"}},
    {"cudnnRNNForwardTraining", 7, {"cudnnGetRNNTrainingReserveSize"}},
    {"cudnnTransformFilter",
     7,
     {"cudnnSetTensorNdDescriptorEx", "cudnnSetTensorNdDescriptorEx", "cudnnTransformTensorEx"}},
};

/* From cuDNN 8 on, these are all that their public functions leave in the log. */
static const char *const stand_ins[][2] = {
    {"cudnnCTCLossInternal", "cudnnCTCLoss"},
    {"cudnnGetCTCLossWorkspaceSizeInternal", "cudnnGetCTCLossWorkspaceSize"},
};

static const char *const internal_marks[] = {"Internal", "Visualize", "LibraryConfig", "_CUDNN_"};

static const struct log_rule *rule_for(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (g_pattern_match_simple(rules[i].pattern, name + strlen("cudnn")))
            return rules[i].kind ? &rules[i] : NULL;
    }
    return NULL;
}

void log_function_init(struct log_function *function, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        name = strcmp(name, stand_ins[i][0]) == 0 ? stand_ins[i][1] : name;
    *function = (struct log_function){
        .name = word_intern(name),
        .internal = !g_str_has_prefix(name, "cudnn"),
        .logs_status = g_str_has_prefix(name, "cudnnBackend") || strcmp(name, "cudnnCreate") == 0,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(internal_marks); i++)
        function->internal |= strstr(name, internal_marks[i]) != NULL;
    function->rule = function->internal ? NULL : rule_for(name);
    for (size_t i = 0; i < G_N_ELEMENTS(nestings); i++) {
        if (strcmp(name, nestings[i].outer) == 0) {
            function->inner = nestings[i].inner;
            function->inner_until = nestings[i].until;
        }
    }
}
