#include "base/locks.h"

#include <pthread.h>
#include <time.h>

#define PATIENCE_MS 50

/* A cache line each, or threads with descriptors of their own would still slow each other. */
static struct {
    _Alignas(64) pthread_mutex_t mutex;
} locks[LOCK_COUNT] = {[0 ... LOCK_COUNT - 1] = {PTHREAD_MUTEX_INITIALIZER}};

void lock(enum lock which)
{
    pthread_mutex_lock(&locks[which].mutex);
}

void unlock(enum lock which)
{
    pthread_mutex_unlock(&locks[which].mutex);
}

bool lock_if_free(enum lock which)
{
    return pthread_mutex_trylock(&locks[which].mutex) == 0;
}

bool lock_if_soon_free(enum lock which)
{
    for (int waited = 0; waited < PATIENCE_MS; waited++) {
        if (lock_if_free(which))
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return false;
}

void lock_all(void)
{
    for (int which = 0; which < LOCK_COUNT; which++)
        lock(which);
}

void unlock_all(void)
{
    for (int which = LOCK_COUNT - 1; which >= 0; which--)
        unlock(which);
}
