/* The terms that all parts of the advice share. Every string is interned or static. */
#ifndef ADVISE_VOCABULARY_H
#define ADVISE_VOCABULARY_H

#include "model/measurement.h"

/* With cuDNN's values. */
enum rnn_algo {
    ALGO_NONE = VALUE_UNKNOWN,
    ALGO_STANDARD,
    ALGO_STATIC,
    ALGO_DYNAMIC,
    ALGO_SMALL_H,
    ALGO_COUNT,
};

/* Backward-data and backward-weights are one pass: they share a descriptor and a workspace. */
enum pass {
    PASS_FORWARD,
    PASS_BACKWARD,
    PASS_INFERENCE,
    PASS_COUNT,
};

enum verdict {
    VERDICT_MEASURED_FASTER,
    VERDICT_LIKELY_FASTER,
    VERDICT_WORTH_MEASURING,
    VERDICT_MAY_BE_SLOWER,
    VERDICT_MEASURED_NO_GAIN,
    VERDICT_RULED_OUT,
    VERDICT_ALREADY_PERSISTENT,
};

/* GPU time that a change would save, from steady calls alone. Both are 0 if there is no figure. */
struct saving {
    double low_ns, high_ns;
};

#define MAX_SENTENCES 20

/* In the order in which they were added, each once. */
struct sentences {
    int count;
    const char *at[MAX_SENTENCES];
};

/* One pass of one RNN on one platform, with the platform's unknowns filled by assumptions. */
struct situation {
    struct rnn_problem rnn;
    enum pass pass;
    int cc, sms;
    uint32_t cudnn_version;
    const char *framework;
};

struct saving saving_of(const struct op *op, struct speedup speedup);

/* Null is not added. */
void sentences_add(struct sentences *sentences, const char *sentence);
void sentences_add_all(struct sentences *sentences, const struct sentences *more);

const char *algo_word(enum rnn_algo algo);      /* PERSIST_STATIC; null for ALGO_NONE */
const char *pass_word(enum pass pass);          /* forward */
const char *verdict_word(enum verdict verdict); /* likely_faster */

/* A null word is unknown, and so equals nothing. */
static inline bool word_is(const char *word, const char *wanted)
{
    return g_strcmp0(word, wanted) == 0;
}

static inline bool cell_is_gated(const struct rnn_problem *rnn)
{
    return word_is(rnn->cell, "lstm") || word_is(rnn->cell, "gru");
}

static inline bool cell_is_plain(const struct rnn_problem *rnn)
{
    return word_is(rnn->cell, "relu") || word_is(rnn->cell, "tanh");
}

#endif
