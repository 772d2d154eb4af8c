/* The doubles of the math libraries compute nothing, and only fill in what programs read back.
 * Their handles are opaque pointers, so they need no headers, which frameworks do not ship. */
#ifndef SIM_MATH_HANDLE_H
#define SIM_MATH_HANDLE_H

#include "core/calls.h"

/* Defines a function whose first parameter receives a new handle. */
#define CREATES_HANDLE(name)                                                                       \
    int name(void **handle)                                                                        \
    {                                                                                              \
        static long long object[64];                                                               \
        *handle = object;                                                                          \
        return SIM_COUNT_CALL();                                                                   \
    }

#endif
