/*
 * Reads the symbol tables of loaded objects by itself. The shim cannot ask dlsym for dlsym, and
 * needs answers that leave dlerror and reference counts alone. Nothing here calls any function, so
 * it is safe before libc or a sanitizer is set up.
 */
#ifndef SHIM_SYMBOLS_H
#define SHIM_SYMBOLS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The tables of one object. They are valid while it is loaded. */
struct image {
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
};

/* The value of a dynamic tag, or the table that it points to; 0 if the object has none. */
uintptr_t image_value(const struct image *image, ElfW(Sxword) tag);
const void *image_table(const struct image *image, ElfW(Sxword) tag);

const char *image_soname(const struct image *image);
bool image_needs(const struct image *image, const char *soname);
bool image_imports(const struct image *image, const char *name);

/* The function that a reference with this version, or with none, would bind to in the object. */
void *symbol_find(const struct image *image, const char *name, const char *version);

/* The definition that the shim's own of that name displaces, kept in `cache`. May be null. */
void *symbol_next(void *_Atomic *cache, const char *name);

#define NEXT_FUNCTION(name)                                                                        \
    ({                                                                                             \
        static void *_Atomic cache;                                                                \
        (__typeof__(name) *)symbol_next(&cache, #name);                                            \
    })

/* The shim's own entry in the loader's list. */
struct link_map *symbol_own_map(void);

#endif
