/*
 * Says who is being traced: host, process, libraries and GPUs. It is said again every second of
 * activity, so that a recording that begins late, or loses events, still learns it.
 */
#ifndef SHIM_ANNOUNCE_H
#define SHIM_ANNOUNCE_H

#include "base/util.h"
#include "events.h"

/* Announces, and writes the call counts, if a second has passed or there is news. */
void announce_if_due(void);

/* News: a library that calls cuDNN, a GPU that it runs on, and any other. */
void announce_note_caller(const char *path);
void announce_note_gpu(const struct gpu_event *gpu);
void announce_soon(void);

/* Whether this process has announced itself: it has if anything of it was recorded. */
bool announce_has_spoken(void);

void announce_after_fork(void);

#endif
