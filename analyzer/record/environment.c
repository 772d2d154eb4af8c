#include "record/environment.h"

#include <string.h>

#include "common/trace.h"
#include "install/install.h"

/* LTTng's own three seconds have been too few on busy cluster nodes, which then lose ranks. */
#define REGISTER_TIMEOUT_MS "20000"

static char **prepend(char **environment, const char *variable, const char *item)
{
    const char *rest = g_environ_getenv(environment, variable);
    g_autofree char *list = rest && *rest ? g_strconcat(item, ":", rest, NULL) : g_strdup(item);
    return g_environ_setenv(environment, variable, list, TRUE);
}

char **environment_with_shim(const char *shim, GError **error)
{
    if (strpbrk(shim, ":;$")) {
        g_set_error(error, SETUP_ERROR, 0,
                    "the dynamic loader cannot take a path with ':', ';' or '$' in it; move "
                    "dnntrace away from %s",
                    shim);
        return NULL;
    }
    /* AddressSanitizer refuses to start behind any preloaded library, even a harmless one. */
    char **environment = prepend(g_get_environ(), "ASAN_OPTIONS", "verify_asan_link_order=0");
    if (!strchr(shim, ' '))
        return prepend(environment, "LD_PRELOAD", shim);
    /* LD_PRELOAD is split at spaces and the search path is not. The folder holds nothing else. */
    g_autofree char *folder = g_path_get_dirname(shim);
    return prepend(prepend(environment, "LD_LIBRARY_PATH", folder), "LD_PRELOAD", SHIM_NAME);
}

static char **set_region(char **environment, const struct region *region)
{
    if (region->paused)
        environment = g_environ_setenv(environment, ENV_PAUSED, "1", TRUE);
    if (region->delay == 0 && region->duration == 0)
        return environment;
    int64_t from = g_get_monotonic_time() * 1000 + (int64_t)(region->delay * 1e9);
    int64_t until = region->duration > 0 ? from + (int64_t)(region->duration * 1e9) : 0;
    g_autofree char *window =
        g_strdup_printf("%" G_GINT64_FORMAT ":%" G_GINT64_FORMAT, from, until);
    return g_environ_setenv(environment, ENV_WINDOW, window, TRUE);
}

char **environment_for_recording(char **environment, const struct session_plan *plan,
                                 const char *private_folder, const struct region *region)
{
    g_autofree char *number = g_strdup_printf("%" G_GUINT32_FORMAT, plan->recording);
    environment = g_environ_setenv(environment, ENV_RECORDING, number, TRUE);
    environment = g_environ_setenv(environment, "LTTNG_HOME", private_folder, TRUE);
    environment =
        g_environ_setenv(environment, "LTTNG_UST_REGISTER_TIMEOUT", REGISTER_TIMEOUT_MS, FALSE);
    if (plan->all_calls)
        environment = g_environ_setenv(environment, "LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
    return set_region(environment, region);
}
