/*
 * Lets a program say what dnntrace should record. There is nothing to link but libdl, which glibc
 * 2.34 and later have built in. Where the program runs without dnntrace, these functions do
 * nothing.
 *
 * The shim exports functions of the same names, for other languages:
 *
 *     shim = ctypes.CDLL(None)
 *     if hasattr(shim, "dnntrace_range_push"):
 *         shim.dnntrace_range_push(b"validation")
 */
#ifndef DNNTRACE_H
#define DNNTRACE_H

#include <dlfcn.h>
#include <string.h>

/* Not part of the interface. Looks the function up at its first use only. */
static inline void dnntrace_call_(void **cache, const char *function, const char *argument)
{
    void *address = __atomic_load_n(cache, __ATOMIC_RELAXED);
    void (*call)(const char *);
    if (!address) {
        address = dlsym(NULL, function); /* RTLD_DEFAULT, which strict C does not define */
        if (!address) {
            dlerror();
            address = (void *)cache;
        }
        __atomic_store_n(cache, address, __ATOMIC_RELAXED);
    }
    if (address != (void *)cache) {
        memcpy(&call, &address, sizeof call);
        call(argument);
    }
}

/* Stops recording, in every thread of this process. */
static inline void dnntrace_pause(void)
{
    static void *cache;
    dnntrace_call_(&cache, "dnntrace_pause", NULL);
}

/* Records again, or for the first time under `dnntrace record --paused`. */
static inline void dnntrace_resume(void)
{
    static void *cache;
    dnntrace_call_(&cache, "dnntrace_resume", NULL);
}

/*
 * Begins a named range in this thread, for `dnntrace report --range NAME`. Ranges nest, and the
 * name is copied. A thread that is in no range of its own is in the main thread's.
 */
static inline void dnntrace_range_push(const char *name)
{
    static void *cache;
    dnntrace_call_(&cache, "dnntrace_range_push", name);
}

/* Ends this thread's innermost range. */
static inline void dnntrace_range_pop(void)
{
    static void *cache;
    dnntrace_call_(&cache, "dnntrace_range_pop", NULL);
}

#endif
