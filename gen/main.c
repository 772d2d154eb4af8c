/*
 * Step two of the generator, run by the build: turns API descriptions and annotations into source.
 *
 *     dnngen GEN_FOLDER OUTPUT_FOLDER DESCRIPTION...      (descriptions oldest first)
 *
 * Each GEN_FOLDER/templates/NAME.in becomes OUTPUT_FOLDER/NAME.
 */
#include <glib.h>
#include <string.h>

#include "annotations.h"
#include "api.h"
#include "fail.h"
#include "template.h"
#include "text.h"
#include "view.h"

static void render_templates(const char *folder, json_t *view, const char *output_folder)
{
    GError *problem = NULL;
    g_autoptr(GDir) templates = g_dir_open(folder, 0, &problem);
    if (!templates)
        fail("%s", problem->message);
    for (const char *name; (name = g_dir_read_name(templates));) {
        if (!g_str_has_suffix(name, ".in"))
            continue;
        g_autofree char *from = g_build_filename(folder, name, NULL);
        g_autofree char *to = g_build_filename(output_folder, name, NULL);
        to[strlen(to) - strlen(".in")] = '\0';
        template_render_file(from, view, to);
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        fail("usage: dnngen GEN_FOLDER OUTPUT_FOLDER DESCRIPTION...");
    g_autofree char *annotations = g_build_filename(argv[1], "annotations.txt", NULL);
    g_autofree char *soname_file = g_build_filename(argv[1], "sonames.txt", NULL);
    g_autofree char *templates = g_build_filename(argv[1], "templates", NULL);

    json_auto_t *api = api_load(argv + 3, argc - 3);
    annotations_apply(annotations, json_object_get(api, "functions"));
    g_auto(GStrv) sonames = text_read_lines(soname_file);
    json_auto_t *view = view_build(api, sonames);
    render_templates(templates, view, argv[2]);
    return 0;
}
