/* Finds out which libraries a command loads, by running it under the dynamic loader's own log. */
#ifndef DOCTOR_LOADS_H
#define DOCTOR_LOADS_H

#include <glib.h>
#include <stdbool.h>

struct loads {
    GPtrArray *processes; /* for each, a GPtrArray of interned paths with their links followed */
    bool stopped;         /* it was still running at the time limit */
    int wait_status;
};

/* The command's output goes to stderr. The caller unrefs `processes`. */
bool loads_of_run(struct loads *loads, char **command, double seconds, GError **error);

/* What a program or library is linked to, as its loader would find it, without running it. */
GPtrArray *loads_of_links(const char *path);

#endif
