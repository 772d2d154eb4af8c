/*
 * Where a persistent RNN algorithm would have helped a run, as plain data for any view to read.
 * The advice points into the run and the measurements, which must outlive it.
 */
#ifndef ADVISE_ADVICE_H
#define ADVISE_ADVICE_H

#include "advise/convolutions.h"
#include "advise/judgement.h"
#include "model/group.h"

/* How many calls of each pass something holds for. */
struct pass_tally {
    uint64_t calls[PASS_COUNT];
};

/* A sentence that may hold for only some of the calls that it is listed under. */
struct note {
    const char *text;
    struct pass_tally tally;
};

/* The calls of a layer that share the algorithm in use and the verdict. */
struct finding {
    enum rnn_algo in_use, algo, advised; /* as in struct judgement */
    enum verdict verdict;
    bool measured;
    bool has_range;
    struct speedup speedup[PASS_COUNT]; /* spans the ranges of all those calls */
    struct pass_tally tally;
    struct rnn_spread spread;
    uint64_t time_ns; /* by the run's clock */
    struct saving saving;
    GArray *reasons; /* struct note */
};

/* Its verdict is the weakest among its calls, and a pass has a range only if all its calls do. */
struct layer_miss {
    struct near_miss miss;
    struct speedup speedup[PASS_COUNT];
    struct pass_tally tally;
};

/* All passes of one RNN layer, at all its batch sizes and lengths. */
struct layer_advice {
    struct problem problem; /* without batch, lengths and dropout; `training` if any call was */
    const char *framework;  /* of its costliest op */
    struct rnn_spread spread;
    struct pass_tally tally;
    uint64_t time_ns;  /* by the run's clock */
    uint64_t stake_ns; /* the part of it in calls for which another algorithm is advised */
    bool has_advice;   /* there are such calls */
    struct saving saving;
    GArray *findings;    /* struct finding, the strongest verdict first */
    GArray *near_misses; /* struct layer_miss */
    GArray *levers;      /* struct note: what this user can do */
    GArray *pytorch;     /* struct note: what PyTorch's rule picks */
};

struct advice {
    const char *answer;      /* to "would one have helped?", as "Likely, in 1 of 2 layers" */
    const char *without_rnn; /* a sentence in its place, if the run has calls but no RNN; or null */
    enum run_clock clock;
    uint64_t total_ns;       /* of all cuDNN operations, by that clock */
    GPtrArray *layers;       /* struct layer_advice, the most time at stake first */
    GPtrArray *convolutions; /* struct conv_advice for those measured, the most saved first */
    GPtrArray *assumptions;  /* sentences */
    bool wants_replay;       /* some advice rests on no measurement */
    const struct measurements *measured;
    GHashTable *by_op, *judgements; /* private */
};

/* `measured` may be null. */
struct advice *advice_for_run(const struct run *run, const struct measurements *measured);
void advice_free(struct advice *advice);

/* Null unless the op is a pass of an RNN of known shape. */
const struct judgement *advice_of_op(const struct advice *advice, const struct op *op);

/* Null unless the op is a convolution that was measured. */
const struct conv_advice *advice_of_convolution(const struct advice *advice, const struct op *op);

uint64_t tally_sum(const struct pass_tally *tally);

#endif
