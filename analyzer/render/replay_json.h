/* Measurements as the JSON file that docs/replay.md describes and read/measurements.c reads. */
#ifndef RENDER_REPLAY_JSON_H
#define RENDER_REPLAY_JSON_H

#include <stdio.h>

#include "model/measurement.h"

void replay_render_json(FILE *out, const struct measurements *measurements);

#endif
