/* Whether calls are being recorded just now: in the time window, and not paused. */
#ifndef SHIM_REGION_H
#define SHIM_REGION_H

#include "base/util.h"

enum region_limit {
    REGION_PAUSED = 1,
    REGION_WINDOWED = 2,
};

HIDDEN extern _Atomic unsigned region_limits;

void region_set_up(void);
bool region_window_is_open(void);

static inline bool region_is_open(void)
{
    unsigned limits = PEEK(region_limits);
    return !limits || (limits == REGION_WINDOWED && region_window_is_open());
}

#endif
