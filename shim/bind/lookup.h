/* Answers the program's dlsym and dlvsym for cuDNN's functions with stubs that trace them. */
#ifndef SHIM_LOOKUP_H
#define SHIM_LOOKUP_H

#include <stdbool.h>
#include <stdint.h>

/* False leaves the look-up to the real function, with its own result and its own error. */
bool lookup_answer(void *handle, const char *name, const char *version, uintptr_t caller,
                   void **answer);

/* Whether the code at `caller` was loaded before the shim, so that RTLD_NEXT should lead to it. */
bool lookup_precedes_shim(uintptr_t caller);

#endif
