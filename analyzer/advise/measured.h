/* Turns a replay's measurements into grades, which take the place of those from the tables. */
#ifndef ADVISE_MEASURED_H
#define ADVISE_MEASURED_H

#include "advise/grade.h"
#include "model/run.h"

/* Whether they may speak for this op: it ran on their GPU model alone, or on an unknown one. */
bool measured_suits_op(const struct measurements *measured, const struct op *op);

/* Null if they suit any op that could have been replayed; else a sentence on why not. */
const char *measured_mismatch(const struct measurements *measured, const struct run *run);

/* What must be assumed to let them speak for an op of an unknown GPU, or of another cuDNN. */
const char *measured_gpu_assumption(const struct measurements *measured);
const char *measured_cudnn_assumption(const struct measurements *measured, const struct op *op);

/* Replaces the grade of each algorithm that was tried. False if the op's problem was not. */
bool measured_grade_rnn(const struct measurements *measured, const struct op *op,
                        enum rnn_algo in_use, struct grade grades[ALGO_COUNT]);

#endif
