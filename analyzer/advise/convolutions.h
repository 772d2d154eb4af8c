/* What a replay showed of a run's convolutions: whether something faster than what ran existed. */
#ifndef ADVISE_CONVOLUTIONS_H
#define ADVISE_CONVOLUTIONS_H

#include "advise/vocabulary.h"
#include "model/op.h"

struct conv_advice {
    const struct op *op;
    enum verdict verdict;         /* measured, faster or not */
    const struct attempt *winner; /* null if there is no gain */
    struct speedup speedup;
    struct saving saving;
    const char *reason;
};

/* False unless the op is a convolution for which some candidate was timed on its GPU. */
bool judge_convolution(struct conv_advice *advice, const struct op *op,
                       const struct measurements *measured);

#endif
