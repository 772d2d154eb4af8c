/* Holds the times of a bundle's two sides against each other. */
#ifndef DIFF_COMPARISON_H
#define DIFF_COMPARISON_H

#include "diff/bundle.h"

struct comparison {
    struct estimate times[SIDES];
    struct estimate ratio;
    double p; /* not yet corrected; NAN if the samples are too few for a test */
};

/* Of two shapes of an RNN layer, by time per step. */
struct comparison compare_near_pair(const struct pair *pair);
struct comparison compare_bundle(const struct diff *diff, const struct bundle *bundle);

#endif
