/* A preload whose allocator fails for the shim alone, at the Nth request that STARVE_FROM gives and
 * ever after. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static int refuses(void *caller)
{
    static _Atomic long requests;
    Dl_info info;
    const char *from = getenv("STARVE_FROM");
    return from && dladdr(caller, &info) && strstr(info.dli_fname, "libdnntrace.so") &&
           ++requests >= strtol(from, NULL, 10);
}

void *malloc(size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return refuses(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}
