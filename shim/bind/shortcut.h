/*
 * What a thread remembers of its last traced call of one function. entry.S compares the next call
 * with it, and on a match goes straight to the generated code, which reads the route from it.
 */
#ifndef SHIM_SHORTCUT_H
#define SHIM_SHORTCUT_H

#define SHORTCUT_TAG 0
#define SHORTCUT_CALLERS_START 8
#define SHORTCUT_CALLERS_SIZE 16
#define SHORTCUT_SIZE 40

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

struct shortcut {
    uint64_t tag; /* the stub's number, plus shortcut_epoch as it was */
    uintptr_t callers_start, callers_size;
    void *real;
    struct library *library;
};

_Static_assert(offsetof(struct shortcut, tag) == SHORTCUT_TAG &&
                   offsetof(struct shortcut, callers_start) == SHORTCUT_CALLERS_START &&
                   offsetof(struct shortcut, callers_size) == SHORTCUT_CALLERS_SIZE &&
                   sizeof(struct shortcut) == SHORTCUT_SIZE,
               "as entry.S reads it");

/* Counts in the upper half, which a stub's number leaves free. */
extern _Atomic uint64_t shortcut_epoch;

/* Sends every thread's next calls the long way. */
static inline void shortcuts_expire(void)
{
    shortcut_epoch += UINT64_C(1) << 32;
}

#endif
#endif
