#include "model/libraries.h"

#include <stdbool.h>
#include <string.h>

/* "9.19.0" or just "9"; empty if the name has none. */
static const char *version_in(const char *path)
{
    const char *suffix = g_strrstr(path, ".so.");
    return suffix && !strchr(suffix, '/') ? suffix + strlen(".so.") : "";
}

static bool in_one_folder(const char *left, const char *right)
{
    g_autofree char *left_folder = g_path_get_dirname(left);
    g_autofree char *right_folder = g_path_get_dirname(right);
    return strcmp(left_folder, right_folder) == 0;
}

/* The first path that `firsts` was given for the major of this one, which may be this one. */
static const char *first_of_major(GHashTable *firsts, const char *path)
{
    void *major = GSIZE_TO_POINTER(g_ascii_strtoull(version_in(path), NULL, 10));
    if (!g_hash_table_contains(firsts, major))
        g_hash_table_insert(firsts, major, (void *)path);
    return g_hash_table_lookup(firsts, major);
}

/* Two majors side by side are two installs, each whole, and no mix. */
char *libraries_describe_mix(const GPtrArray *paths)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) firsts_with_minor = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i], *other = first_of_major(firsts, path);
        bool mixed = !in_one_folder(other, path);
        if (!mixed && strchr(version_in(path), '.')) {
            other = first_of_major(firsts_with_minor, path);
            mixed = strcmp(version_in(other), version_in(path)) != 0;
        }
        if (mixed)
            return g_strdup_printf(
                "cuDNN's libraries are mixed: %s and %s are of different installs, which can "
                "crash or choose badly. Take one of them off LD_LIBRARY_PATH, or uninstall it.",
                other, path);
    }
    return NULL;
}
