/* Reads what the user names as INPUT into a run, telling the formats apart by their content. */
#ifndef READ_INPUT_H
#define READ_INPUT_H

#include "model/run.h"

#define READ_ERROR g_quark_from_static_string("dnntrace-read")

struct read_options {
    const char *range; /* keep only what happened inside the range of this name; null for all */
};

/* The finished run, which the caller frees, or null and an error that names the input. */
struct run *read_inputs(char *const *paths, int count, const struct read_options *options,
                        GError **error);

#endif
