/*
 * dlerror's state cannot be saved and put back. What can be done is to keep the message, raise an
 * error of our own in its place, and swap the text when the program asks. Ours is then cleared by
 * exactly the calls that would have cleared the program's.
 */
#include "bind/loader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "base/util.h"
#include "bind/symbols.h"

#define STAND_IN "dnntrace_stands_in_for_an_earlier_error"

/* Sanitizer runtimes call this while they start. */
EXPORTED __attribute__((no_sanitize("address", "thread", "undefined"))) char *dlerror(void)
{
    char *message = NEXT_FUNCTION(dlerror)();
    if (message && this_thread.kept_dlerror && strstr(message, STAND_IN))
        return this_thread.kept_dlerror;
    return message;
}

struct loader_state loader_enter(void)
{
    struct loader_state state = {errno, NULL};
    const char *message = dlerror();
    state.message = message ? strdup(message) : NULL;
    this_thread.depth++;
    return state;
}

void loader_leave(struct loader_state state)
{
    if (state.message) {
        free(this_thread.kept_dlerror);
        this_thread.kept_dlerror = state.message;
        loader_find(RTLD_NEXT, STAND_IN, NULL);
    } else {
        NEXT_FUNCTION(dlerror)();
    }
    this_thread.depth--;
    errno = state.saved_errno;
}

void *loader_find(void *handle, const char *name, const char *version)
{
    return version ? NEXT_FUNCTION(dlvsym)(handle, name, version)
                   : NEXT_FUNCTION(dlsym)(handle, name);
}

void *loader_pin(const char *path)
{
    return dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
