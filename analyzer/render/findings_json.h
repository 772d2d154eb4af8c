/* A run's findings as the `findings` of a JSON report. */
#ifndef RENDER_FINDINGS_JSON_H
#define RENDER_FINDINGS_JSON_H

#include <jansson.h>

#include "findings/findings.h"

/* A new reference to an array. */
json_t *json_of_findings(const GPtrArray *findings);

#endif
