/* One candidate against the baseline, in one child: do their outputs agree, and which is faster? */
#ifndef REPLAY_DUEL_H
#define REPLAY_DUEL_H

#include "replay/contender.h"
#include "replay/site.h"

struct duel {
    const struct site *site;
    struct problem problem;
    struct choice baseline, candidate;
    int stage_count;
    bool compare, time;
};

/* A duel fills what it gets to, and leaves the rest as it was. */
struct duel_result {
    struct samples samples[MAX_STAGES];
    double errors[MAX_STAGES];
    int64_t workspace, build_ns;
};

struct child_end duel_run(const struct duel *duel, struct duel_result *result,
                          const struct patience *patience);

#endif
