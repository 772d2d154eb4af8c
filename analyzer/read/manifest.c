#include "read/manifest.h"

#include <jansson.h>

int64_t manifest_read(const char *folder, struct run *run)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return 0;
    json_auto_t *manifest = json_load_file(path, 0, NULL);
    json_t *notes = json_object_get(manifest, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        if (note)
            run_warn(run, "%s", note);
    }
    if (!json_is_true(json_object_get(manifest, "finished")))
        run_warn(run, "The recording in %s is still going on, or was cut off before its end.",
                 folder);
    return MAX(json_integer_value(json_object_get(manifest, "format")), 1);
}
