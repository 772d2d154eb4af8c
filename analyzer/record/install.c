#include "record/install.h"

#include <stdlib.h>
#include <unistd.h>

char *install_find_shim(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *shim = g_canonicalize_filename("../" SHIM_DIR "/" SHIM_NAME, folder);
    if (access(shim, R_OK) == 0)
        return g_steal_pointer(&shim);
    g_set_error(error, RECORD_ERROR, 0,
                "%s is missing; keep dnntrace's bin and lib folders together", shim);
    return NULL;
}

char *install_find_daemon(GError **error)
{
    char *daemon = g_find_program_in_path("lttng-sessiond");
    if (!daemon) /* batch systems often start jobs with next to no PATH */
        daemon = g_find_program_in_path("/usr/bin/lttng-sessiond");
    if (!daemon)
        g_set_error(error, RECORD_ERROR, 0,
                    "lttng-sessiond is not on PATH; install the package lttng-tools");
    return daemon;
}
