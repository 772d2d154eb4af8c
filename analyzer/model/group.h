/*
 * Ops as a reader thinks of them: the calls of one RNN layer and pass are one group, whatever their
 * batch sizes and sequence lengths. Any other op is a group by itself.
 */
#ifndef MODEL_GROUP_H
#define MODEL_GROUP_H

#include "model/run.h"

/* Both are VALUE_UNKNOWN if any of its values is. */
struct span {
    int64_t least, most;
};

/* The batch sizes and sequence lengths at which an RNN layer ran. All zeros before the first. */
struct rnn_spread {
    struct span batch, seq;
    bool variable_lengths; /* in any call */
};

struct group {
    struct op sum; /* its problem is that of the costliest member */
    struct rnn_spread spread;
    GPtrArray *ops; /* the members, which the run owns */
};

void rnn_spread_add(struct rnn_spread *spread, const struct rnn_problem *rnn);

/* The groups of a finished run, the costliest first. The caller unrefs the array. */
GPtrArray *groups_of_run(const struct run *run);

#endif
