/* All that a report shows. The command works it out once; each format is a view of it. */
#ifndef RENDER_REPORT_H
#define RENDER_REPORT_H

#include <stdio.h>

#include "advise/advice.h"
#include "model/run.h"

#define REPORT_USUAL_TOP 20

struct report {
    const struct run *run;
    const struct advice *advice;
    const GPtrArray *groups;  /* struct group */
    const GPtrArray *caveats; /* sentences */
    const char *range;        /* what it is limited to, or null */
    size_t top;               /* the most rows of a table that a person is shown */
};

void report_render_text(FILE *out, const struct report *report);
void report_render_json(FILE *out, const struct report *report);

#endif
