/* Finds what else changed about an operation than its time, and puts it into sentences. */
#ifndef DIFF_CAUSES_H
#define DIFF_CAUSES_H

#include "diff/bundle.h"
#include "diff/setup.h"

/* Adds the causes, the sentences and the time lost, to a change that has its verdict. */
void change_explain(struct change *change, const struct diff *diff, const struct bundle *bundle,
                    const struct setup *setup);

#endif
