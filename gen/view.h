/*
 * Arranges an annotated API as the data that the templates read. Every decision about how a
 * parameter is logged is taken here; the templates only spell it.
 */
#ifndef GEN_VIEW_H
#define GEN_VIEW_H

#include <jansson.h>

/* `sonames` is the lines of sonames.txt. The caller owns the result. */
json_t *view_build(json_t *api, char **sonames);

#endif
