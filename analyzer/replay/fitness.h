/* Whether a problem, which came from an untrusted input, can be rebuilt safely and faithfully. */
#ifndef REPLAY_FITNESS_H
#define REPLAY_FITNESS_H

#include "model/problem.h"

/* Null if it can; else why not. The problem is an RNN or a convolution. */
const char *fitness_objection(const struct problem *problem, const struct choice *baseline,
                              int stage_count);

#endif
