#include "api.h"

#include <stdlib.h>
#include <string.h>

#include "fail.h"

static void add_majors(json_t *entry, json_int_t majors)
{
    majors |= json_integer_value(json_object_get(entry, "majors"));
    json_object_set_new(entry, "majors", json_integer(majors));
}

static json_t *find_or_add_enumerator(json_t *list, const char *name, json_t *value)
{
    size_t i;
    json_t *entry;
    json_array_foreach(list, i, entry) {
        if (strcmp(json_string_value(json_object_get(entry, "name")), name) == 0 &&
            json_equal(json_object_get(entry, "value"), value))
            return entry;
    }
    entry = json_pack("{s:s, s:O}", "name", name, "value", value);
    json_array_append_new(list, entry);
    return entry;
}

static void merge_enums(json_t *merged, json_t *enums, int major)
{
    const char *type, *name;
    json_t *values, *value;
    json_object_foreach(enums, type, values) {
        if (!json_object_get(merged, type))
            json_object_set_new(merged, type, json_array());
        json_object_foreach(values, name, value)
            add_majors(find_or_add_enumerator(json_object_get(merged, type), name, value),
                       1 << major);
    }
}

static void merge_functions(json_t *merged, json_t *functions, int major)
{
    const char *name;
    json_t *function;
    json_object_foreach(functions, name, function) {
        json_t *earlier = json_object_get(merged, name);
        if (earlier && json_object_size(json_object_get(earlier, "parameters")) !=
                           json_object_size(json_object_get(function, "parameters")))
            fail("%s has other parameters in cuDNN %d, so one wrapper cannot serve it", name,
                 major);
        add_majors(function, json_integer_value(json_object_get(earlier, "majors")) | 1 << major);
        json_object_set(merged, name, function);
    }
}

json_t *api_load(char **description_paths, int count)
{
    json_t *api = json_pack("{s:{}, s:{}, s:{}}", "enums", "types", "functions");
    for (int i = 0; i < count; i++) {
        json_error_t problem;
        json_auto_t *description = json_load_file(description_paths[i], 0, &problem);
        const char *release;
        json_t *enums, *types, *functions;
        if (!description ||
            json_unpack_ex(description, &problem, 0, "{s:[s], s:o, s:o, s:o}", "releases", &release,
                           "enums", &enums, "types", &types, "functions", &functions))
            fail("%s:%d: %s", description_paths[i], problem.line, problem.text);

        int major = (int)strtol(release, NULL, 10);
        merge_enums(json_object_get(api, "enums"), enums, major);
        json_object_update(json_object_get(api, "types"), types);
        merge_functions(json_object_get(api, "functions"), functions, major);
    }
    return api;
}
