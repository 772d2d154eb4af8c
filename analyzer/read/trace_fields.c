#include "read/trace_fields.h"

#include <string.h>

#include "model/words.h"

#define TRACE_FIELD_NAME(name) #name,
const char *const trace_field_names[] = {TRACE_FIELDS(TRACE_FIELD_NAME) NULL};

static const char *word_in(const struct ctf_event *event, enum trace_field field, enum word_set set)
{
    return word_for(set, ctf_integer(event, field));
}

/* False if the shape is unknown. A kind that belongs to another family is not believed. */
static bool start_problem(struct call *call, const struct ctf_event *event,
                          enum problem_family family, bool known)
{
    const char *kind = ctf_word(event, F_kind);
    known = known && kind && problem_family_of_kind(kind) == family;
    /* call_init() has cleared the rest, and problem_init() would intern the kind again. */
    call->problem.kind = kind ? kind : word_intern("unknown");
    call->problem.family = known ? family : PROBLEM_UNKNOWN;
    return known;
}

void trace_read_rnn(struct call *call, const struct ctf_event *event)
{
    call->choice.algo = word_in(event, F_algo, WORDS_RNN_ALGO);
    call->choice.math_type = word_in(event, F_math_type, WORDS_MATH_TYPE);
    if (!start_problem(call, event, PROBLEM_RNN, ctf_integer(event, F_known) > 0))
        return;
    struct rnn_problem *rnn = &call->problem.rnn;
    rnn->cell = word_in(event, F_cell, WORDS_CELL);
    rnn->dtype = word_in(event, F_dtype, WORDS_DTYPE);
    rnn->math_precision = word_in(event, F_math_precision, WORDS_DTYPE);
    rnn->bias = word_in(event, F_bias, WORDS_BIAS);
    rnn->hidden = ctf_integer(event, F_hidden);
    rnn->input = ctf_integer(event, F_input);
    rnn->batch = ctf_integer(event, F_batch);
    rnn->seq = ctf_integer(event, F_seq);
    rnn->layers = ctf_integer(event, F_layers);
    rnn->proj = ctf_integer(event, F_proj);
    rnn->dropout = problem_dropout(ctf_real(event, F_dropout));
    rnn->bidirectional = ctf_integer(event, F_bidirectional) > 0;
    rnn->variable_lengths = ctf_integer(event, F_shortest) != rnn->seq;
    rnn->training = ctf_integer(event, F_training) > 0;
    rnn->clip = ctf_integer(event, F_clip) > 0;
    rnn->skip_input = ctf_integer(event, F_skip_input) > 0;
}

/* Reads what convolutions and other operations share. False if the shape is unknown. */
static bool start_tensor_problem(struct call *call, const struct ctf_event *event,
                                 enum problem_family family, struct dims *x)
{
    const char *knobs = ctf_word(event, F_knobs);
    call->choice.algo = ctf_word(event, F_algo);
    call->choice.knobs = !knobs ? word_intern("") : strcmp(knobs, KNOBS_UNKNOWN) ? knobs : NULL;
    call->choice.math_type = word_in(event, F_math_type, WORDS_MATH_TYPE);
    ctf_dims(event, F_x, x);
    return start_problem(call, event, family, x->count > 0);
}

void trace_read_convolution(struct call *call, const struct ctf_event *event)
{
    struct dims x = {0};
    if (!start_tensor_problem(call, event, PROBLEM_CONV, &x))
        return;
    struct conv_problem *conv = &call->problem.conv;
    conv->dtype = word_in(event, F_dtype, WORDS_DTYPE);
    conv->compute = word_in(event, F_compute, WORDS_DTYPE);
    conv->layout = word_in(event, F_layout, WORDS_LAYOUT);
    conv->fused = ctf_word(event, F_fused);
    conv->x = x;
    ctf_dims(event, F_w, &conv->w);
    ctf_dims(event, F_pad, &conv->pad);
    ctf_dims(event, F_pad_after, &conv->pad_after);
    ctf_dims(event, F_stride, &conv->stride);
    ctf_dims(event, F_dilation, &conv->dilation);
    conv->groups = ctf_integer(event, F_groups);
    conv->flipped = ctf_integer(event, F_flipped) > 0;
}

void trace_read_operation(struct call *call, const struct ctf_event *event)
{
    struct dims x = {0};
    if (!start_tensor_problem(call, event, PROBLEM_LAYER, &x))
        return;
    struct layer_problem *layer = &call->problem.layer;
    layer->dtype = word_in(event, F_dtype, WORDS_DTYPE);
    layer->layout = word_in(event, F_layout, WORDS_LAYOUT);
    layer->mode = ctf_word(event, F_mode);
    layer->x = x;
    ctf_dims(event, F_w, &layer->w);
    ctf_dims(event, F_y, &layer->y);
    ctf_dims(event, F_pad, &layer->pad);
    ctf_dims(event, F_stride, &layer->stride);
}
