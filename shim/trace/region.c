#include "trace/region.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "trace/announce.h"
#include "trace/ledger.h"
#include "trace/lifecycle.h"
#include "trace/tracer.h"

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

EXPORTED void dnntrace_pause(void)
{
    lifecycle_begin();
    region_limits |= REGION_PAUSED;
}

EXPORTED void dnntrace_resume(void)
{
    lifecycle_begin();
    region_limits &= ~(unsigned)REGION_PAUSED;
}

static void change_range(const char *name)
{
    int saved_errno = errno;
    if (tracer_attach_thread()) {
        ledger_change_range(name);
        if (region_is_open()) {
            announce_if_due();
            EMIT(range, .tid = this_thread.ledger->tid, .range = this_thread.ledger->range);
        }
    }
    errno = saved_errno;
}

EXPORTED void dnntrace_range_push(const char *name)
{
    change_range(name && *name ? name : "unnamed");
}

EXPORTED void dnntrace_range_pop(void)
{
    change_range(NULL);
}
