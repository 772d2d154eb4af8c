/* What a diff says of the runs as wholes: its remarks, caveats and headline. */
#ifndef DIFF_OVERALL_H
#define DIFF_OVERALL_H

#include "diff/judge.h"

/* Needs the diff's settings. */
struct setup overall_setup(const struct diff *diff, const GPtrArray *bundles);

/* Fills in the rest of a diff whose changes are complete. */
void overall_conclude(struct diff *diff, const struct setup *setup);

#endif
