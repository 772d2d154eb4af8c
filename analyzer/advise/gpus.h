/* Common GPUs by name, for advice without a trace. A trace's own device properties come first. */
#ifndef ADVISE_GPUS_H
#define ADVISE_GPUS_H

#include "model/process.h"

/* In any letter case, with or without spaces and the maker's name. Null if it is not listed. */
const struct gpu *gpu_named(const char *name);

/* The listed names between commas, interned. */
const char *gpu_names(void);

#endif
