/* Where each rank of a job records to. The caller frees what is returned; null comes with an error.
 */
#ifndef RECORD_PLACEMENT_H
#define RECORD_PLACEMENT_H

#include <glib.h>

/* Fills in %h (host), %p (pid), %r (rank), %j (job) and %%. */
char *placement_fill(const char *pattern, GError **error);

/*
 * The same for a folder. Where several ranks would all get the same one, each gets `rank-N` inside
 * it, and `*all_ranks` is set to the folder that holds them.
 */
char *placement_of_folder(const char *pattern, char **all_ranks, GError **error);

#endif
