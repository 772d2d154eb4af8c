/* Carries a worker's answer to its parent. Both are one program, so structs travel as they are. */
#ifndef READ_HANDOVER_H
#define READ_HANDOVER_H

#include <stdio.h>

#include "model/run.h"

/* Either a finished run, or null and an error. */
void handover_send(FILE *out, struct run *run, const GError *error);

/* Sets the run, which the caller frees, or the error. False, with neither, if it was cut off. */
bool handover_receive(FILE *in, struct run **run, GError **error);

#endif
