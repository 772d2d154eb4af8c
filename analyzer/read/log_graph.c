/*
 * The problems of the graph API, from an API log, which prints a plan with its graph, engine and
 * knobs. A graph is summed up by the rules of shim/graph/summary.c, so that it matches a trace's.
 */
#include <inttypes.h>
#include <string.h>

#include "common/names.h"
#include "dnn_types.h"
#include "model/order.h"
#include "read/log_functions.h"
#include "read/log_tensor.h"

#define OPERATION_PREFIX "CUDNN_BACKEND_OPERATION_"
#define KNOB_PREFIX "CUDNN_KNOB_TYPE_"
#define LONGEST_MODE 199

/* The operations that can give a graph its kind, the most telling first. */
static const struct role {
    const char *type; /* what follows OPERATION_PREFIX */
    const char *kind;
    const char *operands[3]; /* x, w, y */
} roles[] = {
    {"SDPA_FWD_DESCRIPTOR", "attention_forward", {"qDesc", "kDesc", "oDesc"}},
    {"SDPA_BWD_DESCRIPTOR", "attention_backward", {"qDesc", "kDesc", "oDesc"}},
    {"CONVOLUTION_FORWARD_DESCRIPTOR", "conv_forward", {"xDesc", "wDesc", "yDesc"}},
    {"CONVOLUTION_BACKWARD_DATA_DESCRIPTOR", "conv_backward_data", {"dxDesc", "wDesc", "dyDesc"}},
    {"CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR",
     "conv_backward_filter",
     {"xDesc", "dwDesc", "dyDesc"}},
    {"MATMUL_DESCRIPTOR", "matmul", {"aDesc", "bDesc", "cDesc"}},
    {"NORM_FORWARD_DESCRIPTOR", "norm_forward", {"xDesc"}},
    {"NORM_BACKWARD_DESCRIPTOR", "norm_backward", {"xDesc"}},
    {"RESAMPLE_FWD_DESCRIPTOR", "resample_forward", {"xDesc", NULL, "yDesc"}},
    {"RESAMPLE_BWD_DESCRIPTOR", "resample_backward", {"dxDesc", NULL, "dyDesc"}},
    {"SOFTMAX_DESCRIPTOR", "softmax_forward", {"xDesc"}},
    {"REDUCTION_DESCRIPTOR", "reduce_tensor", {"xDesc", NULL, "yDesc"}},
    {"POINTWISE_DESCRIPTOR", "pointwise", {"xDesc", "bDesc"}},
    {NULL, "graph", {NULL}},
};

static bool is_operation(const struct parameter *parameter)
{
    return g_str_has_prefix(parameter->type, OPERATION_PREFIX);
}

/* Steps `operation`, empty at first, to the next one's lines, its own being the first. */
static bool next_operation(struct block all, struct block *operation)
{
    const struct parameter *at = operation->end ? operation->end : all.first;
    while (at != all.end && !is_operation(at))
        at++;
    if (at == all.end)
        return false;
    *operation = (struct block){at, at + 1};
    while (operation->end != all.end && !is_operation(operation->end))
        operation->end++;
    return true;
}

static const char *type_of(struct block operation)
{
    return operation.first->type + strlen(OPERATION_PREFIX);
}

static bool is_a(struct block operation, const char *type_prefix)
{
    return g_str_has_prefix(type_of(operation), type_prefix);
}

static const struct role *role_of(struct block operation)
{
    const struct role *role = roles;
    while (role->type && strcmp(role->type, type_of(operation)) != 0)
        role++;
    return role;
}

static struct log_tensor operand(struct block operation, const char *name)
{
    return log_tensor_read(block_open(operation, name ? block_find(operation, name) : NULL));
}

/* An addition of one value for each channel. */
static bool is_bias(struct block operation)
{
    struct dims dims = operand(operation, "bDesc").dims;
    bool per_channel = block_number(operation, "mode") == CUDNN_POINTWISE_ADD && dims.count >= 4;
    for (int i = 0; i < dims.count; i++)
        per_channel &= i == 1 || dims.at[i] == 1;
    return per_channel;
}

static const char *name_of(struct block operation)
{
    int mode = (int)CLAMP(block_number(operation, "mode"), VALUE_UNKNOWN, INT32_MAX);
    const char *name = NULL;
    if (is_a(operation, "POINTWISE_"))
        name = is_bias(operation) ? "bias"
                                  : dnn_strip(dnn_enum_name(cudnnPointwiseMode_t_names, 0, mode),
                                              "CUDNN_POINTWISE_");
    else if (is_a(operation, "NORM_"))
        name = dnn_strip(dnn_enum_name(cudnnBackendNormMode_t_names, 0, mode), "CUDNN_");
    else if (is_a(operation, "RESAMPLE_FWD_"))
        name = dnn_strip(dnn_enum_name(cudnnResampleMode_t_names, 0, mode), "CUDNN_RESAMPLE_");
    return name ? name : type_of(operation);
}

/* The operations, as "matmul+add", but for the one that begins at `left_out`. */
static const char *list_operations(struct block all, const struct parameter *left_out)
{
    static const char *const endings[] = {"_DESCRIPTOR", "_FWD"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (struct block at = {0}; text->len < LONGEST_MODE && next_operation(all, &at);) {
        if (at.first == left_out)
            continue;
        g_string_append_printf(text, "%s%s", text->len ? "+" : "", name_of(at));
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
            if (g_str_has_suffix(text->str, endings[i]))
                g_string_truncate(text, text->len - strlen(endings[i]));
        }
    }
    if (text->len >= LONGEST_MODE)
        g_string_append(g_string_truncate(text, LONGEST_MODE - strlen("...")), "...");
    return text->len ? g_intern_string(g_string_ascii_down(text)->str) : NULL;
}

/* Attention that is spelled out: products with a softmax among them, and more of them backward. */
static const char *attention_kind(struct block all)
{
    int products = 0;
    bool softmax = false;
    for (struct block at = {0}; next_operation(all, &at);) {
        products += is_a(at, "MATMUL_");
        softmax |= is_a(at, "SOFTMAX_") ||
                   (is_a(at, "POINTWISE_") && block_number(at, "mode") == CUDNN_POINTWISE_EXP);
    }
    return !softmax || products < 2 ? NULL
           : products == 2          ? "attention_forward"
                                    : "attention_backward";
}

static bool read_convolution(struct problem *problem, struct block all, struct block lead)
{
    const char *const *names = role_of(lead)->operands;
    struct log_tensor x = operand(lead, names[0]), w = operand(lead, names[1]);
    struct log_tensor y = operand(lead, names[2]);
    struct block settings = block_open(lead, block_find(lead, "convDesc"));
    struct dims pad, pad_after, stride, dilation;
    if (!block_dims(settings, "lowerPadA", &pad) ||
        !block_dims(settings, "upperPadA", &pad_after) ||
        !block_dims(settings, "strideA", &stride) || !block_dims(settings, "dilationA", &dilation))
        return false;
    /* Early users of the API gave tensors a dimension for the group. */
    if (x.dims.count == pad.count + 3 && w.dims.count == pad.count + 3) {
        log_tensor_fold(&x, 1);
        log_tensor_fold(&w, 0);
        log_tensor_fold(&y, 1);
    }
    if (x.dims.count != pad.count + 2 || w.dims.count != pad.count + 2 || w.dims.at[1] <= 0 ||
        x.dims.at[1] < 0 || x.dims.at[1] / w.dims.at[1] > INT32_MAX)
        return false;

    struct conv_problem *conv = &problem->conv;
    problem->family = PROBLEM_CONV;
    conv->dtype = x.dtype;
    conv->compute = block_word(settings, "cudnnDataType_t", WORDS_DTYPE);
    conv->layout = log_tensor_layout(&x, &y);
    conv->fused = list_operations(all, lead.first);
    conv->x = x.dims;
    conv->w = w.dims;
    conv->pad = pad;
    if (memcmp(&pad, &pad_after, sizeof pad) != 0)
        conv->pad_after = pad_after;
    conv->stride = stride;
    conv->dilation = dilation;
    conv->groups = x.dims.at[1] / w.dims.at[1];
    conv->flipped = block_number(settings, "mode") == CUDNN_CONVOLUTION;
    return true;
}

/* cuDNN prints only NOT_IMPLEMENTED for some operations, which leaves the shape unknown. */
static void read_layer(struct problem *problem, struct block all, struct block lead)
{
    const char *const *names = role_of(lead)->operands;
    const struct parameter *input = names[0] ? block_find(lead, names[0]) : NULL;
    input = input ? input : block_find_type(lead, "CUDNN_BACKEND_TENSOR_DESCRIPTOR");
    struct log_tensor x = log_tensor_read(block_open(lead, input));
    if (!x.dims.count)
        return;
    struct layer_problem *layer = &problem->layer;
    problem->family = PROBLEM_LAYER;
    layer->dtype = x.dtype;
    layer->mode = list_operations(all, NULL);
    layer->x = x.dims;
    layer->w = operand(lead, names[1]).dims;
    layer->y = operand(lead, names[2]).dims;
    if (!layer->w.count && x.dims.count >= 3) /* for matrices, NCHW and NHWC would mean nothing */
        layer->layout = log_tensor_layout(&x, NULL);
}

static bool read_graph(struct problem *problem, struct block all)
{
    struct block lead = {0};
    for (struct block at = {0}; next_operation(all, &at);)
        lead = !lead.first || role_of(at) < role_of(lead) ? at : lead;
    if (!lead.first)
        return true;
    const char *kind = role_of(lead)->kind;
    if (problem_family_of_kind(kind) == PROBLEM_CONV) {
        problem_init(problem, kind, PROBLEM_UNKNOWN);
        return read_convolution(problem, all, lead) || lead.first->value;
    }
    const char *attention = attention_kind(all);
    problem_init(problem, attention ? attention : kind, PROBLEM_UNKNOWN);
    read_layer(problem, all, lead);
    return true;
}

static const char *read_knobs(struct block all)
{
    const struct parameter *list = block_find(all, "knobDesc");
    if (!list)
        return NULL;
    struct block knobs = block_open(all, list);
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    for (const struct parameter *at = knobs.first; at != knobs.end; at++) {
        if (g_str_has_prefix(at->name, KNOB_PREFIX))
            g_ptr_array_add(settings, g_strdup_printf("%s=%" PRId64, at->name + strlen(KNOB_PREFIX),
                                                      parameter_number(at)));
    }
    g_ptr_array_sort(settings, order_texts);
    g_ptr_array_add(settings, NULL);
    g_autofree char *text = g_strjoinv(",", (char **)settings->pdata);
    return g_intern_string(text);
}

bool log_describe_plan(struct call *call, const struct log_record *record)
{
    const struct parameter *engine = block_find(record->all, "engine_id");
    if (parameter_number(engine) >= 0) {
        call->choice.algo = word_printf("engine %" PRId64, parameter_number(engine));
        call->choice.knobs = read_knobs(record->all);
    }
    return read_graph(&call->problem,
                      (struct block){record->all.first, engine ? engine : record->all.end});
}

bool log_describe_planning(struct call *call, const struct log_record *record)
{
    const struct parameter *descriptor = block_find(record->all, "descriptor");
    const char *type = descriptor ? descriptor->type : "";
    if (strcmp(type, "CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR") == 0) {
        call->step = g_intern_static_string("plan");
        return log_describe_plan(call, record);
    }
    if (strcmp(type, "CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR") == 0)
        call->step = g_intern_static_string("heuristics");
    else
        call->problem.kind = NULL;
    return true;
}
