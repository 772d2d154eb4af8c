/* Names for cuDNN's numbers, by the version that used them. Every string returned is static. */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "dnn_names.h"

struct dnn_release {
    int major, minor, patch;
};

/* cudnnGetVersion() gave the major one digit more from 9 on: 8907, then 90100. */
static inline struct dnn_release dnn_release_of(size_t version)
{
    size_t scale = version >= 90000 ? 10000 : 1000;
    return (struct dnn_release){(int)(version / scale), (int)(version % scale / 100),
                                (int)(version % 100)};
}

static inline bool dnn_major_is_supported(int major)
{
    return major >= 7 && major <= 9;
}

/* The enumerator with this value in that major, or in any if `major` is 0. Null if none has it. */
static inline const char *dnn_enum_name(const struct dnn_enumerator *names, int major, int value)
{
    for (; names->name; names++) {
        if (names->value == value && (major == 0 || (major < 32 && names->majors >> major & 1)))
            return names->name;
    }
    return NULL;
}

/* The value of the enumerator with this name in any major; -1 if none has it. */
static inline int dnn_enum_value(const struct dnn_enumerator *names, const char *name)
{
    for (; names->name; names++) {
        if (strcmp(names->name, name) == 0)
            return names->value;
    }
    return -1;
}

/* `name` without the `prefix`, or whole if it does not start so. */
static inline const char *dnn_strip(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return name && strncmp(name, prefix, length) == 0 ? name + length : name;
}

/* The function's number, or -1 if no supported cuDNN declares it. */
static inline int dnn_function_named(const char *name)
{
    for (int low = 0, high = DNN_FUNCTION_COUNT; low < high;) {
        int middle = (low + high) / 2, order = strcmp(name, dnn_function_names[middle]);
        if (order == 0)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

/* Whether a path or soname is one of cuDNN's libraries, a wheel's renamed copy included. */
static inline bool dnn_is_library_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return strncmp(name, "libcudnn", 8) == 0 && name[8] && strchr("._-", name[8]);
}

/* The number after ".so." in a library's name; 0 if it has none. */
static inline int dnn_major_in_name(const char *path)
{
    const char *slash = strrchr(path, '/'), *suffix = strstr(slash ? slash : path, ".so.");
    return suffix ? (int)strtol(suffix + strlen(".so."), NULL, 10) : 0;
}

#endif
