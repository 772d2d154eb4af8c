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

json_t *json_of_speedup(struct speedup speedup)
{
    return speedup.low > 0 ? json_pack("{s:f, s:f}", "low", speedup.low, "high", speedup.high)
                           : json_null();
}

void json_set_choice(json_t *object, const struct choice *choice)
{
    json_object_set_new(object, "algo", json_of_text(choice->algo));
    json_object_set_new(object, "knobs", json_of_knobs(choice->knobs));
    json_object_set_new(object, "math_type", json_of_text(choice->math_type));
}
