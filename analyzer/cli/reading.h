/* How the verbs read their inputs: with the same filters, and a bar if it takes long. */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "cli/cli.h"
#include "read/input.h"

#define READING_HELP                                                                               \
    "  --range NAME      only what ran inside the range that the program named so\n"               \
    "  --kind LIST       only these kinds of operation, as rnn,conv_forward\n"                     \
    "  --process LIST    only these processes, each a pid, HOST:PID, host or program\n"            \
    "  --rank LIST       only these ranks, as 0,2-3\n"

enum {
    OPTION_RANGE = 256,
    OPTION_KIND,
    OPTION_PROCESS,
    OPTION_RANK,
};

/* clang-format off */
#define READING_OPTIONS                                                                            \
    {"range", required_argument, NULL, OPTION_RANGE},                                              \
    {"kind", required_argument, NULL, OPTION_KIND},                                                \
    {"process", required_argument, NULL, OPTION_PROCESS},                                          \
    {"rank", required_argument, NULL, OPTION_RANK}
/* clang-format on */

/* Takes one of READING_OPTIONS. A list that is given twice grows. */
void reading_take_option(struct read_options *options, int option, const char *value);

/* The finished run, which the caller frees; or null, after saying why. */
struct run *reading_run(char *const *paths, int count, struct read_options options);

/* What the run is limited to, as "range step, rank 2"; interned, or null. */
const char *reading_scope(const struct run *run);

#endif
