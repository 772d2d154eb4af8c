/* Turns a bundle into a change: first its figures, and then its verdict, causes and sentences. */
#ifndef DIFF_JUDGE_H
#define DIFF_JUDGE_H

#include "diff/bundle.h"

/* What is known of the runs as wholes. */
struct setup {
    bool incomplete[SIDES]; /* calls may be missing from it */
    bool other_gpu;
    double calls_scale; /* AFTER's calls over BEFORE's, if most operations agree on it; else 1 */
};

/* A change whose p is uncorrected and which has no verdict yet. */
struct change *change_measure(const struct diff *diff, const struct bundle *bundle);

/* After its p has been corrected; `lone_p` is what that was before. */
void change_judge(struct change *change, double lone_p, const struct diff *diff);

/* Adds the causes, the sentences and the time lost, to a change that has its verdict. */
void change_explain(struct change *change, const struct diff *diff, const struct bundle *bundle,
                    const struct setup *setup);

/* Whether both sides are known to compute the same thing. */
bool change_is_same_work(const struct change *change, const struct bundle *bundle);

/* The two problems, less the batch and lengths if those vary within the bundle. */
void change_problems(struct problem problems[SIDES], const struct change *change,
                     const struct bundle *bundle);

void change_free(void *change);

#endif
