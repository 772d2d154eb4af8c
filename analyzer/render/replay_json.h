/* Measurements as the JSON file that docs/replay.md describes and read/measurements.c reads. */
#ifndef RENDER_REPLAY_JSON_H
#define RENDER_REPLAY_JSON_H

#include <jansson.h>

#include "model/measurement.h"

/* A new reference. */
json_t *replay_json(const struct measurements *measurements);

#endif
