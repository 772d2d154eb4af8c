/* Where a replay runs: which GPU, and which cuDNN. Each function returns null, or what is wrong. */
#ifndef REPLAY_SITE_H
#define REPLAY_SITE_H

#include "model/run.h"
#include "replay/child.h"

struct site {
    int device;
    const struct gpu *gpu;
    const struct gpu *traced_gpu; /* of the costliest op that names one; else null */
    const char *library;          /* a path, or a name for the system to look for */
    const char *missing;          /* the traced library, if this machine does not have it */
    uint32_t cudnn_version;
    const char *loaded; /* the path that `library` turned out to be */
};

/* The traced model if this machine has one, or else the first GPU. */
const char *site_find_gpu(struct site *site, const struct run *run,
                          const struct patience *patience);

/* `wanted` if it is not null, else the traced library, else the system's. Nothing is loaded. */
const char *site_choose_library(struct site *site, const struct run *run, const char *input,
                                const char *wanted);

/* Loads the library in a child, and learns its version. */
const char *site_try_library(struct site *site, const struct patience *patience);

#endif
