/* Works out which definition of a cuDNN function the loader would have chosen without the shim. */
#ifndef SHIM_SCOPE_H
#define SHIM_SCOPE_H

#include "bind/objects.h"

/* Both return null if there is none, and are called between loader_enter() and loader_leave(). */

/* For a reference in `caller`, which has the symbol version given, or none. */
void *scope_bind(const struct object *caller, const char *name, const char *version);

/* For dlsym(RTLD_DEFAULT) or, with `next`, dlsym(RTLD_NEXT) in `caller`; null also if in doubt. */
void *scope_search(const struct object *caller, const char *name, bool next);

#endif
