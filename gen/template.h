/*
 * Fills templates from JSON, in the part of Mustache that the generator needs:
 *
 *     {{key}}               the string or integer of that name, from the innermost object with it
 *     {{#key}}...{{/key}}   once for each element of an array, or once if the value is true
 *     {{^key}}...{{/key}}   once if the value is absent, false or empty
 *
 * A section tag alone on its line takes the line with it.
 */
#ifndef GEN_TEMPLATE_H
#define GEN_TEMPLATE_H

#include <jansson.h>

/* Exits on a malformed template or an unknown key. */
void template_render_file(const char *template_path, json_t *data, const char *output_path);

#endif
