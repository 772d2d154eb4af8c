/* What a reader must know before trusting a run's figures: whatever was lost or not measured. */
#ifndef MODEL_CAVEATS_H
#define MODEL_CAVEATS_H

#include "model/run.h"

/* Sentences, the input's own warnings first. The caller unrefs the array, which owns them. */
GPtrArray *caveats_of_run(const struct run *run);

#endif
