/* The model's things as JSON values, for every command that prints them. Unknown is null. */
#ifndef RENDER_JSON_VALUES_H
#define RENDER_JSON_VALUES_H

#include <jansson.h>

#include "model/measurement.h"

/* Each returns a new reference. */
json_t *json_of_text(const char *text); /* bytes that are not UTF-8 are replaced */
json_t *json_of_known(int64_t number);  /* null if negative */
json_t *json_of_texts(const GPtrArray *texts);
json_t *json_of_problem(const struct problem *problem);
json_t *json_of_gpu(const struct gpu *gpu);
json_t *json_of_speedup(struct speedup speedup);

/* Sets "algo", "knobs" and "math_type". */
void json_set_choice(json_t *object, const struct choice *choice);

#endif
