#include "read/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "read/trace.h"

#define RANGES_TO_NAME 8

/* "step" and "epoch/step" both name a part of "epoch/step/forward". */
static bool lies_in(const char *path, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
        if (strncmp(at, name, length) == 0 && (!at[length] || at[length] == '/'))
            return true;
    }
    return false;
}

bool read_wants_range(struct run *run, const char *range, const struct read_options *options)
{
    if (range)
        run_add_range(run, range);
    return !options->range || lies_in(range, options->range);
}

void read_deliver(struct run *run, const struct call *call, const struct read_options *options)
{
    if (read_wants_range(run, call->range, options))
        run_add_call(run, call);
}

static bool check_range(const struct run *run, const char *range, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < run->ranges->len; i++) {
        if (lies_in(run->ranges->pdata[i], range))
            return true;
        if (i <= RANGES_TO_NAME)
            g_string_append_printf(known, "%s%s", i ? ", " : "",
                                   i < RANGES_TO_NAME ? (char *)run->ranges->pdata[i] : "...");
    }
    g_set_error(error, READ_ERROR, 0, "there is no range '%s'; %s%s", range,
                known->len ? "the ranges are: " : "the program named none", known->str);
    return false;
}

static bool read_input(struct run *run, const char *path, const struct read_options *options,
                       GError **error)
{
    if (access(path, R_OK) != 0) {
        g_set_error(error, READ_ERROR, 0, "cannot read %s: %s", path, g_strerror(errno));
        return false;
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return trace_read(run, path, options, error);
    g_set_error(error, READ_ERROR, 0, "%s is a file; give the folder that 'dnntrace record' wrote",
                path);
    return false;
}

struct run *read_inputs(char *const *paths, int count, const struct read_options *options,
                        GError **error)
{
    struct run *run = run_new();
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = read_input(run, paths[i], options, error);
    if (!ok || (options->range && !check_range(run, options->range, error))) {
        run_free(run);
        return NULL;
    }
    run_finish(run);
    return run;
}
