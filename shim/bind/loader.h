/*
 * The shim's own use of the dynamic loader. Any dl function discards the error that dlerror() holds
 * for the program, so the shim's are bracketed by loader_enter() and loader_leave().
 */
#ifndef SHIM_LOADER_H
#define SHIM_LOADER_H

#include <dlfcn.h>

struct loader_state {
    int saved_errno;
    char *message;
};

struct loader_state loader_enter(void);
void loader_leave(struct loader_state state);

/* dlvsym, or dlsym if `version` is null, past the shim's hook. The shim counts as the caller. */
void *loader_find(void *handle, const char *name, const char *version);

/* Keeps a loaded library from ever being unloaded. Returns its handle, or null if it is absent. */
void *loader_pin(const char *path);

#endif
