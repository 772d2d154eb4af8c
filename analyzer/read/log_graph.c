/* The problems of the graph API, from an API log, which prints a plan with all of its graph. */
#include <inttypes.h>
#include <string.h>

#include "common/graph.h"
#include "model/order.h"
#include "read/log_functions.h"
#include "read/log_tensor.h"

#define OPERATION_PREFIX "CUDNN_BACKEND_OPERATION_"
#define KNOB_PREFIX "CUDNN_KNOB_TYPE_"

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

static struct log_tensor operand(struct block operation, const char *name)
{
    return log_tensor_read(block_open(operation, name ? block_find(operation, name) : NULL));
}

static struct graph_operation read_operation(struct block operation)
{
    const char *type = operation.first->type;
    struct dims w = operand(operation, "bDesc").dims;
    return (struct graph_operation){dnn_enum_value(cudnnBackendDescriptorType_t_names, type), type,
                                    block_number(operation, "mode"),
                                    graph_is_per_channel((int)w.count, w.at)};
}

/* All but the one that begins at `left_out`; null if there are none. */
static const char *list_operations(struct block all, const struct parameter *left_out)
{
    char text[GRAPH_TEXT_SIZE] = "";
    for (struct block at = {0}; next_operation(all, &at);) {
        if (at.first != left_out)
            graph_list(text, read_operation(at));
    }
    return *text ? word_intern(text) : NULL;
}

static bool read_convolution(struct problem *problem, struct block all, struct block lead,
                             const char *const names[3])
{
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
static void read_layer(struct problem *problem, struct block all, struct block lead,
                       const char *const names[3])
{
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
    struct graph_tally tally = {0};
    struct block lead = {0};
    for (struct block at = {0}; next_operation(all, &at);) {
        if (graph_count(&tally, read_operation(at)))
            lead = at;
    }
    if (!tally.lead)
        return true;
    problem_init(problem, graph_kind(&tally), PROBLEM_UNKNOWN);
    if (tally.lead->convolution)
        return read_convolution(problem, all, lead, tally.lead->labels) || lead.first->value;
    read_layer(problem, all, lead, tally.lead->labels);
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
    return word_intern(text);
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
        call->step = word_intern("plan");
        return log_describe_plan(call, record);
    }
    if (strcmp(type, "CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR") == 0)
        call->step = word_intern("heuristics");
    else
        call->problem.kind = NULL;
    return true;
}
