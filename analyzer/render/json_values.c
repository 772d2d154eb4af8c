#include "render/json_values.h"

#include <stdlib.h>
#include <string.h>

#include "model/words.h"

json_t *json_of_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_of_known(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

json_t *json_of_texts(const GPtrArray *texts)
{
    json_t *list = json_array();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_of_text(texts->pdata[i]));
    return list;
}

static json_t *json_of_dims(const struct dims *dims)
{
    json_t *list = dims->count ? json_array() : json_null();
    for (int i = 0; i < dims->count; i++)
        json_array_append_new(list, json_integer(dims->at[i]));
    return list;
}

static json_t *json_of_field(const void *value, enum field_type type)
{
    switch (type) {
    case FIELD_TEXT:
        return json_of_text(*(const char *const *)value);
    case FIELD_INTEGER:
        return json_of_known(*(const int64_t *)value);
    case FIELD_REAL:
        return *(const double *)value >= 0 ? json_real(*(const double *)value) : json_null();
    case FIELD_FLAG:
        return json_boolean(*(const bool *)value);
    case FIELD_DIMS:
        return json_of_dims(value);
    }
    return json_null();
}

json_t *json_of_problem(const struct problem *problem)
{
    json_t *object = problem->family == PROBLEM_UNKNOWN ? json_null() : json_object();
    for (const struct problem_field *field = problem_fields(problem->family); field->name; field++)
        json_object_set_new(object, field->name,
                            json_of_field((const char *)problem + field->offset, field->type));
    return object;
}

static json_t *json_of_knobs(const char *knobs)
{
    if (!knobs)
        return json_null();
    json_t *object = json_object();
    g_auto(GStrv) settings = g_strsplit(knobs, ",", 0);
    for (char **setting = settings; *setting; setting++) {
        char *equals = strchr(*setting, '=');
        if (equals) {
            *equals = '\0';
            json_object_set_new(object, *setting, json_integer(strtoll(equals + 1, NULL, 10)));
        }
    }
    return object;
}

json_t *json_of_gpu(const struct gpu *gpu)
{
    if (!gpu)
        return json_null();
    const char *cc = gpu->cc < 0 ? NULL : word_printf("%d.%d", gpu->cc / 10, gpu->cc % 10);
    return json_pack("{s:o, s:o, s:o}", "name", json_of_text(gpu->name), "cc", json_of_text(cc),
                     "sms", json_of_known(gpu->sms));
}

void json_set_choice(json_t *object, const struct choice *choice)
{
    json_object_set_new(object, "algo", json_of_text(choice->algo));
    json_object_set_new(object, "knobs", json_of_knobs(choice->knobs));
    json_object_set_new(object, "math_type", json_of_text(choice->math_type));
}

#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_REAL_PRECISION(7))

void json_write_key(struct json_writer *writer, const char *key)
{
    fprintf(writer->out, "%s\n \"%s\": ", writer->members++ ? "," : "{", key);
    writer->rows = 0;
}

static void write_value(FILE *out, json_t *value)
{
    /* Jansson writes to a file a few bytes at a time, which takes twice as long. */
    char *text = json_dumps(value, DUMP_FLAGS);
    fputs(text ? text : "null", out);
    free(text);
    json_decref(value);
}

/* A line for each row keeps a saved report small, and its changes readable in version control. */
void json_write_row(struct json_writer *writer, json_t *row)
{
    fputs(writer->rows++ ? ",\n  " : "[\n  ", writer->out);
    write_value(writer->out, row);
}

void json_end_rows(struct json_writer *writer)
{
    fputs(writer->rows ? "\n ]" : "[]", writer->out);
}

void json_write_member(struct json_writer *writer, const char *key, json_t *value)
{
    json_write_key(writer, key);
    if (!json_is_array(value)) {
        write_value(writer->out, value);
        return;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_write_row(writer, json_incref(json_array_get(value, i)));
    json_end_rows(writer);
    json_decref(value);
}

void json_end_document(struct json_writer *writer)
{
    fputs(writer->members ? "\n}\n" : "{}\n", writer->out);
}

void json_print(FILE *out, json_t *document)
{
    struct json_writer writer = {.out = out};
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value)
        json_write_member(&writer, key, json_incref(value));
    json_end_document(&writer);
    json_decref(document);
}
