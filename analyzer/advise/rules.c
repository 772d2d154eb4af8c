#include "advise/rules.h"

#include "advise/limits.h"

#define STATIC (1U << ALGO_STATIC)
#define DYNAMIC (1U << ALGO_DYNAMIC)
#define SMALL_H (1U << ALGO_SMALL_H)
#define ALL (STATIC | DYNAMIC | SMALL_H)

#define PROBED "cudnnSetRNNDescriptor_v8 of cuDNN 8.9.7 and 9.19"
#define ERROR_TEXT "the error messages of cuDNN 9.19"
#define TENSOR_CORES "cuDNN's conditions for tensor cores in RNNs"
#define PYTORCH "PyTorch, aten/src/ATen/native/cudnn/RNN.cpp"

/* 256 KiB of registers and at most 228 KiB of shared memory, rounded up. */
#define ON_CHIP_BYTES_PER_SM (512.0 * 1024)

static bool before_pascal(const struct situation *s)
{
    return s->cc < 60;
}

static bool unequal_lengths(const struct situation *s)
{
    return s->rnn.variable_lengths;
}

static bool projected(const struct situation *s)
{
    return s->rnn.proj > 0;
}

static bool narrow_math(const struct situation *s)
{
    return word_is(s->rnn.math_precision, "fp16") || word_is(s->rnn.math_precision, "bf16");
}

static bool other_bias(const struct situation *s)
{
    return s->rnn.bias && !word_is(s->rnn.bias, "double");
}

static bool fp64(const struct situation *s)
{
    return word_is(s->rnn.dtype, "fp64");
}

static bool bf16_before_9(const struct situation *s)
{
    return word_is(s->rnn.dtype, "bf16") && s->cudnn_version < CUDNN_WITH_BF16;
}

static bool bf16_from_9(const struct situation *s)
{
    return word_is(s->rnn.dtype, "bf16") && s->cudnn_version >= CUDNN_WITH_BF16;
}

static bool before_small_h(const struct situation *s)
{
    return s->cudnn_version < CUDNN_WITH_SMALL_H;
}

static bool gated_beyond_small_h(const struct situation *s)
{
    return cell_is_gated(&s->rnn) && s->rnn.hidden > small_h_limit(&s->rnn, s->pass);
}

static bool plain_beyond_small_h(const struct situation *s)
{
    return cell_is_plain(&s->rnn) && s->rnn.hidden > small_h_limit(&s->rnn, s->pass);
}

static bool beyond_static(const struct situation *s)
{
    return s->rnn.cell && s->rnn.hidden > static_limit(&s->rnn);
}

static bool beyond_chip(const struct situation *s)
{
    double gates = word_is(s->rnn.cell, "lstm") ? 4 : word_is(s->rnn.cell, "gru") ? 3 : 1;
    double bytes = fp64(s) ? 8 : word_is(s->rnn.dtype, "fp32") ? 4 : 2;
    double hidden = (double)s->rnn.hidden;
    return gates * hidden * hidden * bytes > s->sms * ON_CHIP_BYTES_PER_SM;
}

static bool backward_in_7_5(const struct situation *s)
{
    return s->pass == PASS_BACKWARD && s->cudnn_version / 100 == 75;
}

static bool wide_backward_on_few_sms(const struct situation *s)
{
    return s->pass == PASS_BACKWARD && s->rnn.hidden >= 1024 && s->sms < 80;
}

static bool like_a30_or_a40(const struct situation *s)
{
    return s->cc == 86 || (s->cc == 80 && s->sms < 98);
}

static bool turing(const struct situation *s)
{
    return s->cc == 75;
}

static bool odd_batch(const struct situation *s)
{
    return s->rnn.batch > 0 && s->rnn.batch % 8 != 0;
}

static bool odd_batch_on_a100(const struct situation *s)
{
    return s->cc == 80 && odd_batch(s);
}

static bool odd_batch_elsewhere(const struct situation *s)
{
    return s->cc != 80 && odd_batch(s);
}

static bool large_plain_cell(const struct situation *s)
{
    return s->cc >= 80 && cell_is_plain(&s->rnn) && s->rnn.batch >= 96 && s->rnn.hidden >= 896;
}

static bool large_batch(const struct situation *s)
{
    return s->rnn.batch > 128;
}

static bool fp32(const struct situation *s)
{
    return word_is(s->rnn.dtype, "fp32");
}

static bool odd_sizes(const struct situation *s)
{
    return (s->rnn.hidden > 0 && s->rnn.hidden % 32 != 0) ||
           (s->rnn.input > 0 && s->rnn.input % 32 != 0);
}

static bool odd_sizes_for_pytorch(const struct situation *s)
{
    return word_is(s->framework, "pytorch") && s->rnn.hidden > 0 && s->rnn.input > 0 &&
           !odd_sizes(s) && (s->rnn.hidden % 128 != 0 || s->rnn.input % 128 != 0);
}

static bool gru_from_ampere(const struct situation *s)
{
    return s->cc >= 80 && word_is(s->rnn.cell, "gru");
}

static const struct rule rules[] = {
    {ALL, EFFECT_REFUSED, before_pascal,
     "Persistent algorithms need compute capability 6.0 or more.", "The GPU is", NULL, ERROR_TEXT},
    {ALL, EFFECT_REFUSED, unequal_lengths,
     "Persistent algorithms need all sequences of a batch to be equally long.",
     "Unequal lengths are", change_to_equal_lengths, ERROR_TEXT},
    {ALL, EFFECT_REFUSED, projected, "Persistent algorithms take no projection.",
     "The projection is", change_to_no_projection, PROBED},
    {ALL, EFFECT_REFUSED, narrow_math, "Persistent algorithms take no 16-bit math precision.",
     "The math precision is", change_to_fp32_math, PROBED},
    {ALL, EFFECT_REFUSED, other_bias, "Persistent algorithms need two biases for each gate.",
     "The bias mode is", change_to_double_bias, PROBED},
    {STATIC | SMALL_H, EFFECT_REFUSED, fp64,
     "Of the persistent algorithms, only PERSIST_DYNAMIC takes fp64.", "The data type is",
     change_to_fp32, PROBED},
    {ALL, EFFECT_REFUSED, bf16_before_9, "cuDNN has no bf16 RNNs before version 9.",
     "The data type is", change_to_fp16, PROBED},
    {SMALL_H, EFFECT_REFUSED, before_small_h, "PERSIST_STATIC_SMALL_H came with cuDNN 8.1.",
     "The cuDNN version is", change_to_newer_cudnn, "cuDNN's headers"},
    {SMALL_H, EFFECT_REFUSED, gated_beyond_small_h,
     "PERSIST_STATIC_SMALL_H takes an LSTM or GRU up to hidden size 192 forward and 128 backward.",
     "The hidden size is", change_to_small_hidden, ERROR_TEXT "; " PYTORCH},
    {SMALL_H, EFFECT_REFUSED, plain_beyond_small_h,
     "PERSIST_STATIC_SMALL_H takes a ReLU or tanh cell up to hidden size 384 forward and 256 "
     "backward.",
     "The hidden size is", change_to_small_hidden, ERROR_TEXT "; " PYTORCH},
    {STATIC, EFFECT_REFUSED, beyond_static,
     "On no GPU does PERSIST_STATIC go above hidden size 1536 (LSTM, GRU) or 2560 (ReLU, tanh).",
     "The hidden size is", change_to_static_hidden, "inferred from " ERROR_TEXT},
    {DYNAMIC, EFFECT_REFUSED, beyond_chip,
     "The recurrent weights outgrow the GPU's registers and shared memory, where PERSIST_DYNAMIC "
     "would keep them.",
     "The hidden size is", NULL, "inferred from the kernel source inside cuDNN 9.19"},

    {STATIC, EFFECT_BROKEN, backward_in_7_5,
     "In cuDNN 7.5 the backward pass of PERSIST_STATIC has a synchronisation bug.",
     "The cuDNN version is", change_to_newer_cudnn, "the release notes of cuDNN 7.6.0"},

    {STATIC, EFFECT_RISKY, wide_backward_on_few_sms,
     "With fewer than 80 SMs, the backward pass of PERSIST_STATIC has failed at hidden size 1024.",
     "The GPU is", NULL, "pytorch/pytorch#48766"},
    {STATIC, EFFECT_RISKY, like_a30_or_a40,
     "PERSIST_STATIC has failed with errors on GPUs like this one (A30, A40).", "The GPU is", NULL,
     "pytorch/pytorch#49534 and #59830"},
    {STATIC, EFFECT_RISKY, turing,
     "PERSIST_STATIC is reported to gain little or nothing on Turing GPUs.", "The GPU is", NULL,
     "pytorch/pytorch#13612"},
    {STATIC, EFFECT_RISKY, odd_batch_on_a100,
     "On an A100, PERSIST_STATIC is reported to be slow unless the batch is a multiple of 8.",
     "The batch size is", change_to_even_batch, "pytorch/pytorch#48070"},
    {STATIC, EFFECT_RISKY, large_plain_cell,
     "PERSIST_STATIC is reported to be slow for ReLU and tanh cells from batch 96 and hidden size "
     "896.",
     "The batch size is", NULL, PYTORCH},
    {STATIC | DYNAMIC, EFFECT_RISKY, large_batch,
     "PERSIST_STATIC and PERSIST_DYNAMIC are meant for small batches, and this one is above 128.",
     "The batch size is", NULL, "cuDNN's reference for cudnnRNNAlgo_t; the bound is PyTorch's"},
    {DYNAMIC, EFFECT_RISKY, beyond_static,
     "PERSIST_DYNAMIC loses much of its speed at hidden sizes that PERSIST_STATIC cannot take.",
     "The hidden size is", change_to_static_hidden, "cuDNN's reference for cudnnRNNAlgo_t"},

    {ALL, EFFECT_HANDICAP, bf16_from_9,
     "cuDNN 9 accepts bf16 here, but whether it then runs a persistent kernel is unknown.",
     "The data type is", change_to_fp16, PROBED},
    {STATIC, EFFECT_HANDICAP, fp32, "Gains from PERSIST_STATIC are reported only for fp16.",
     "The data type is", change_to_fp16, PYTORCH},
    {STATIC, EFFECT_HANDICAP, odd_sizes,
     "PERSIST_STATIC uses tensor cores only if hidden and input sizes are multiples of 32.",
     "The sizes are", change_to_even_sizes, TENSOR_CORES},
    {STATIC, EFFECT_HANDICAP, odd_sizes_for_pytorch,
     "PyTorch picks PERSIST_STATIC only if hidden and input sizes are multiples of 128.",
     "The sizes are", change_to_even_sizes, PYTORCH},
    {STATIC, EFFECT_HANDICAP, odd_batch_elsewhere,
     "PERSIST_STATIC uses tensor cores only if the batch is a multiple of 8.", "The batch size is",
     change_to_even_batch, TENSOR_CORES},
    {STATIC, EFFECT_HANDICAP, gru_from_ampere,
     "From Ampere on, the speed of PERSIST_STATIC for a GRU is reported to be erratic.",
     "The cell is", NULL, PYTORCH},
    {0},
};

const struct rule *rule_next(const struct rule *after, const struct situation *situation,
                             enum rnn_algo algo)
{
    for (const struct rule *rule = after ? after + 1 : rules; rule->algos; rule++) {
        if ((rule->algos >> algo & 1) && rule->applies(situation))
            return rule;
    }
    return NULL;
}
