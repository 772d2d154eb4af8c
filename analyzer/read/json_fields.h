/* The model's things from JSON, as render/json_values.c writes them. What is absent is unknown. */
#ifndef READ_JSON_FIELDS_H
#define READ_JSON_FIELDS_H

#include <jansson.h>

#include "model/problem.h"
#include "model/process.h"

/* Interned, or null. */
const char *text_of_json(const json_t *value);

/* VALUE_UNKNOWN unless it is a whole number that is not negative. */
int64_t known_of_json(const json_t *value);

/* From a row's "kind" and "problem". False if the row has no kind, or a value of the wrong type. */
bool problem_of_json(struct problem *problem, const json_t *row);

/* From a row's "algo", "knobs" and "math_type". */
struct choice choice_of_json(const json_t *row);

/* Null unless it is an object. */
const struct gpu *gpu_of_json(const json_t *value);

/* As cudnnGetVersion() gives it, from "9.19.0"; else 0. */
uint32_t version_of_json(const json_t *value);

#endif
