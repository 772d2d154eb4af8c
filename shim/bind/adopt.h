/*
 * Catches the imports of cuDNN functions that the loader did not bind to the shim: those without a
 * symbol version, those of a sub-library that is newer than the shim, and those of a library opened
 * with RTLD_DEEPBIND. It points their import table entries at stubs.
 */
#ifndef SHIM_ADOPT_H
#define SHIM_ADOPT_H

/* Lets adoption begin, and adopts what is loaded. For the shim's constructor. */
void adopt_enable(void);

/* At a look-up in the library with this handle: adopts what was loaded since the last time. */
void adopt_for(void *handle);

/* After dlclose, when a handle may come back as another library's. */
void adopt_forget_handles(void);

#endif
