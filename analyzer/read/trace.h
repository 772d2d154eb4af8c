/* Reads a trace folder, from `dnntrace record` or from the user's own lttng commands, into a run.
 */
#ifndef READ_TRACE_H
#define READ_TRACE_H

#include "read/input.h"

/* A damaged trace gives what came before the damage, and a warning in the run. */
bool trace_read(struct run *run, const char *path, const struct read_options *options,
                GError **error);

#endif
