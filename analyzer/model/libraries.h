/* Judges the set of cuDNN libraries that one process has loaded. */
#ifndef MODEL_LIBRARIES_H
#define MODEL_LIBRARIES_H

#include <glib.h>

/*
 * A sentence if libraries of one major come from different folders, or their names give different
 * versions; otherwise null. `paths` have their links followed. The caller frees the result.
 */
char *libraries_describe_mix(const GPtrArray *paths);

#endif
