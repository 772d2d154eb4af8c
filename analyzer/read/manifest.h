/*
 * dnntrace.json, which `record` leaves in a trace folder: what only the recorder could know, such
 * as why the trace is empty. A trace made with the user's own lttng commands has none.
 */
#ifndef READ_MANIFEST_H
#define READ_MANIFEST_H

#include "model/run.h"

#define MANIFEST_NAME "dnntrace.json"

/* Adds its notes to the run's warnings. Returns its trace format; 0 if there is no manifest. */
int64_t manifest_read(const char *folder, struct run *run);

#endif
