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

/* For the readers. Notes that the range exists, and says whether what is in it is wanted. */
bool read_wants_range(struct run *run, const char *range, const struct read_options *options);

/* For the readers. Adds the call to the run, if it is wanted. */
void read_deliver(struct run *run, const struct call *call, const struct read_options *options);

#endif
