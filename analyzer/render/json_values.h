/* The model's things as JSON values, for every command that prints them. Unknown is null. */
#ifndef RENDER_JSON_VALUES_H
#define RENDER_JSON_VALUES_H

#include <jansson.h>
#include <stdio.h>

#include "model/op.h"

#define JSON_SCHEMA 1

/* Each returns a new reference. */
json_t *json_of_text(const char *text); /* bytes that are not UTF-8 are replaced */
json_t *json_of_known(int64_t number);  /* null if negative */
json_t *json_of_texts(const GPtrArray *texts);
json_t *json_of_problem(const struct problem *problem);
json_t *json_of_gpu(const struct gpu *gpu);

/* Sets "algo", "knobs" and "math_type". */
void json_set_choice(json_t *object, const struct choice *choice);

/* Prints a whole document, and takes the reference. */
void json_print(FILE *out, json_t *document);

/* Prints a document piece by piece, for one that is too long to hold. References are taken. */
struct json_writer {
    FILE *out;
    size_t members, rows;
};

void json_write_member(struct json_writer *writer, const char *key, json_t *value);
void json_write_key(struct json_writer *writer, const char *key); /* of the list that follows */
void json_write_row(struct json_writer *writer, json_t *row);
void json_end_rows(struct json_writer *writer);
void json_end_document(struct json_writer *writer);

#endif
