#include "trace/region.h"

#include <stdlib.h>
#include <string.h>

#include "common/trace.h"

_Atomic unsigned region_limits;
static uint64_t window_from, window_until;

void region_set_up(void)
{
    const char *paused = getenv(ENV_PAUSED), *window = getenv(ENV_WINDOW);
    if (paused && strcmp(paused, "1") == 0)
        region_limits |= REGION_PAUSED;
    if (window) {
        char *rest;
        window_from = strtoull(window, &rest, 10);
        window_until = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;
        region_limits |= REGION_WINDOWED;
    }
}

bool region_window_is_open(void)
{
    uint64_t now = now_ns();
    return now >= window_from && (!window_until || now < window_until);
}
