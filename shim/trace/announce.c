#include "trace/announce.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/locks.h"
#include "base/thread.h"
#include "bind/library.h"
#include "bind/news.h"
#include "common/launcher.h"
#include "trace/ledger.h"
#include "trace/tracer.h"

#define PERIOD_MS 1000
#define MAX_LIBRARIES 64
#define MAX_GPUS 64

static _Atomic int64_t due_ms;
static _Atomic unsigned news_told;
static _Atomic bool spoken; /* so something of this process was recorded */
static uint64_t born_ns;

/* Each is set once and then stays, so they need no lock. */
static struct gpu_event *_Atomic gpus[MAX_GPUS];

void announce_note_gpu(const struct gpu_event *gpu)
{
    if (gpu->device < 0 || gpu->device >= MAX_GPUS || gpus[gpu->device])
        return;
    struct gpu_event *copy = malloc(sizeof *copy), *none = NULL;
    if (copy)
        *copy = *gpu;
    if (!atomic_compare_exchange_strong(&gpus[gpu->device], &none, copy))
        free(copy);
    due_ms = 0;
}

/* The command's arguments are left out: they often hold secrets, and traces get passed around. */
static void announce_process(void)
{
    static int32_t rank;
    if (!spoken) /* once, since getenv is not safe against another thread's setenv */
        rank = launcher_find().rank;
    struct utsname system = {0};
    uname(&system);
    EMIT(process, .host = system.nodename, .program = program_invocation_short_name,
         .pid = getpid(), .rank = rank, .age_ns = now_ns() - born_ns);
}

/*
 * With links followed, a name has the full version, and the folders of one install agree. Each is
 * resolved once, since that is slow on a network file system.
 */
static const char *real_path_of(const struct object *object)
{
    static struct {
        char *path, *real;
    } known[MAX_LIBRARIES];
    for (int i = 0; i < MAX_LIBRARIES; i++) {
        if (!known[i].path) {
            known[i].path = strdup(object->path);
            known[i].real = known[i].path ? realpath(object->path, NULL) : NULL;
        }
        if (!known[i].path || strcmp(known[i].path, object->path) == 0)
            return known[i].real ? known[i].real : object->path;
    }
    return object->path;
}

static bool announce_library(const struct object *object, void *data)
{
    (void)data;
    if (!object_is_cudnn(object))
        return false;
    uint32_t version = 0;
    lock(LOCK_ROUTES);
    for (const struct library *library = libraries; library < libraries + LIBRARY_SLOTS;
         library++) {
        if (library->loaded && library->start == object->start)
            version = library->version;
    }
    unlock(LOCK_ROUTES);
    EMIT(library, .path = real_path_of(object), .cudnn_version = version);
    return false;
}

static void announce(void)
{
    announce_process();
    objects_each(announce_library, NULL);
    for (int i = 0; news_caller(i); i++)
        EMIT(caller, .path = news_caller(i));
    for (int i = 0; i < MAX_GPUS; i++) {
        if (gpus[i])
            tracer_emit(EVENT_gpu, gpus[i]);
    }
    ledger_flush();
}

void announce_if_due(void)
{
    int64_t now = coarse_ms();
    unsigned news = news_count;
    if ((now < PEEK(due_ms) && news == PEEK(news_told)) || !tracer_wants(EVENT_call_count) ||
        !lock_if_free(LOCK_ANNOUNCE))
        return;
    due_ms = now + PERIOD_MS;
    news_told = news;
    announce();
    spoken = true;
    unlock(LOCK_ANNOUNCE);
}

void announce_begin(void)
{
    born_ns = now_ns();
    due_ms = 0;
    spoken = false;
}

static void write_end(void)
{
    if (!spoken || !tracer_owns_process())
        return;
    int saved_errno = errno;
    if (ledger_flush())
        EMIT(process_end, .age_ns = now_ns() - born_ns);
    errno = saved_errno;
}

/* A thread's first event allocates LTTng's thread-local storage, as no signal handler may. */
void announce_leaving(void)
{
    if (this_thread.ledger)
        write_end();
}

/* For a recording that began within the last second, this is the only time that it is told. */
void announce_exiting(void)
{
    if (spoken && tracer_owns_process()) {
        due_ms = 0;
        announce_if_due();
    }
    write_end();
}
