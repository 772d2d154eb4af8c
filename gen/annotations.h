/* Reads annotations.txt, whose head describes its format, into the functions of an API. */
#ifndef GEN_ANNOTATIONS_H
#define GEN_ANNOTATIONS_H

#include <jansson.h>

/*
 * Gives each annotated function "class", the statement lists "describe", "before" and "after", and
 * the maps "in" and "out" from parameter to length. Exits on a name that the API does not have.
 */
void annotations_apply(const char *path, json_t *functions);

#endif
