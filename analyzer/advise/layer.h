/* Sums the judgements of an RNN layer's ops into the advice for that layer. */
#ifndef ADVISE_LAYER_H
#define ADVISE_LAYER_H

#include "advise/advice.h"

/* What all ops of one layer have in common. */
void layer_key(struct problem *key, const struct problem *problem);

struct layer_advice *layer_new(const struct problem *key);
void layer_add(struct layer_advice *layer, const struct run *run, const struct op *op,
               const struct judgement *judgement);
void layer_finish(struct layer_advice *layer);
void layer_free(struct layer_advice *layer);

#endif
