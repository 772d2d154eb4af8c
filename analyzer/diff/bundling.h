/* Gathers the two sides' tallies into bundles, setting apart the shapes of a layer that changed. */
#ifndef DIFF_BUNDLING_H
#define DIFF_BUNDLING_H

#include "diff/bundle.h"

/* struct bundle, which point to the tallies. The caller unrefs the array. */
GPtrArray *bundles_of_tallies(const struct diff *diff, GPtrArray *const tallies[SIDES]);

#endif
