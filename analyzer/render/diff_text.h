/* A diff for a terminal. */
#ifndef RENDER_DIFF_TEXT_H
#define RENDER_DIFF_TEXT_H

#include <stdio.h>

#include "diff/diff.h"

void diff_render_text(FILE *out, const struct diff *diff, size_t top);

#endif
