/* What the files that each look for one finding share. findings.c has the table of them. */
#ifndef FINDINGS_FINDER_H
#define FINDINGS_FINDER_H

#include "findings/findings.h"
#include "model/phrase.h"

/* Each fills in a blank finding. One that is left without a title is dropped. */
void find_cudnn_share(struct finding *finding, const struct run *run);

/* Adds a case, whose text starts with the problem and a colon if there is one. */
struct finding_case *finding_add_case(struct finding *finding, const struct problem *problem,
                                      double weight, const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
