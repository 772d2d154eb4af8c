#include "model/libraries.h"

#include <stdbool.h>
#include <string.h>

/* "9.19.0" or just "9"; empty if the name has none. */
static const char *version_in(const char *path)
{
    const char *suffix = g_strrstr(path, ".so.");
    return suffix && !strchr(suffix, '/') ? suffix + strlen(".so.") : "";
}

/* Two majors side by side are two installs, each whole, and no mix. */
static bool clash(const char *left, const char *right)
{
    const char *a = version_in(left), *b = version_in(right);
    if (g_ascii_strtoll(a, NULL, 10) != g_ascii_strtoll(b, NULL, 10))
        return false;
    g_autofree char *left_folder = g_path_get_dirname(left);
    g_autofree char *right_folder = g_path_get_dirname(right);
    return strcmp(left_folder, right_folder) != 0 ||
           (strchr(a, '.') && strchr(b, '.') && strcmp(a, b) != 0);
}

char *libraries_describe_mix(const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        for (guint j = 0; j < i; j++) {
            if (clash(paths->pdata[j], paths->pdata[i]))
                return g_strdup_printf(
                    "cuDNN's libraries are mixed: %s and %s are of different installs, which can "
                    "crash or choose badly. Take one of them off LD_LIBRARY_PATH, or uninstall it.",
                    (char *)paths->pdata[j], (char *)paths->pdata[i]);
        }
    }
    return NULL;
}
