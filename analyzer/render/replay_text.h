/* Measurements as text: for each problem, every candidate against the baseline. */
#ifndef RENDER_REPLAY_TEXT_H
#define RENDER_REPLAY_TEXT_H

#include "model/measurement.h"
#include "render/page.h"

void replay_render_text(struct page *page, const struct measurements *measurements);

#endif
