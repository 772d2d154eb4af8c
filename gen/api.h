/*
 * The union of the per-major API descriptions. It has their shape ("enums", "types", "functions"),
 * with the newest spelling of each name and, for functions and enumerators, the majors they hold
 * in.
 */
#ifndef GEN_API_H
#define GEN_API_H

#include <jansson.h>

/* A function gains "majors", a bit per major. An enum becomes [{name, value, majors}...]. */
json_t *api_load(char **description_paths, int count);

#endif
