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

static pthread_rwlock_t walks = PTHREAD_RWLOCK_INITIALIZER;

bool hold_off_forks(void)
{
    return pthread_rwlock_rdlock(&walks) == 0;
}

void allow_forks(void)
{
    pthread_rwlock_unlock(&walks);
}

void lock_all(void)
{
    lock(LOCK_ANNOUNCE);
    pthread_rwlock_wrlock(&walks);
    for (int which = LOCK_ANNOUNCE + 1; which < LOCK_COUNT; which++)
        lock(which);
}

void unlock_all(bool in_child)
{
    if (in_child) /* its owner was the parent's thread */
        walks = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    else
        pthread_rwlock_unlock(&walks);
    for (int which = LOCK_COUNT - 1; which >= 0; which--)
        unlock(which);
}
