/* Looks for the smallest change to a layer that would get it a better persistent algorithm. */
#ifndef ADVISE_NEAR_MISS_H
#define ADVISE_NEAR_MISS_H

#include "advise/grade.h"

struct near_miss {
    const char *change;  /* "fp16 and a batch of 32 instead of 30"; null if there is no near miss */
    const char *general; /* the same, in words that hold at any batch size */
    const char *caveats; /* sentences on what it does to the results; null if nothing */
    const char *culprit; /* a sentence that names the obstacle, if there is only one; else null */
    bool alters_model;
    bool pytorch_picks; /* the latest PyTorch would then choose `algo` by itself */
    enum rnn_algo algo;
    enum verdict verdict; /* after the change */
    struct speedup speedup;
};

/* `to_beat` is the best merit that an algorithm has without any change. */
struct near_miss near_miss_of(const struct situation *situation, enum merit to_beat);

#endif
