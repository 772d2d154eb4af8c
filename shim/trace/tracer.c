#include "trace/tracer.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"
#include "bind/loader.h"
#include "bind/objects.h"
#include "common/wait_file.h"

#define START_PATIENCE_MS 21000 /* under `record`, LTTng waits 20 seconds for its daemon */
#define STALL_MS 250
#define STALLS_TO_GIVE_UP 10

struct provider *_Atomic provider;
uint32_t recording_id;

static _Atomic uint64_t process_id;
static _Atomic pid_t owner;
static _Atomic bool unavailable;
static _Atomic int starting;
static _Atomic bool may_block, stalled;
static _Atomic bool forks_are_handled; /* by liblttng-ust-fork, which the user has preloaded */

/* Between the fork handlers, which hold every lock of the shim. */
static struct provider *forking;
static sigset_t mask_before_fork;

static uint64_t draw_process_id(void)
{
    uint64_t id;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = now_ns() * 0x9e3779b97f4a7c15 + (uint64_t)getpid();
    return id | 1;
}

/*
 * LTTng sleeps on these files while there is no daemon. Where one is missing it forks to make it,
 * which would run the program's fork handlers and send it a SIGCHLD. So they are made here, with
 * the names and modes that LTTng gives them.
 */
static void make_wait_file(const char *name, mode_t mode)
{
    int file = shm_open(name, O_RDWR | O_CREAT | O_EXCL, mode);
    if (file < 0)
        return;
    if (fchmod(file, mode) != 0 || ftruncate(file, getpagesize()) != 0)
        shm_unlink(name);
    close(file);
}

static void make_wait_files(void)
{
    char name[WAIT_FILE_SIZE];
    make_wait_file(wait_file_of_user(name, getuid()), 0640);
    make_wait_file(WAIT_FILE_OF_ROOTS_DAEMON, 0666);
}

static struct provider *load_provider(void)
{
    char path[PATH_MAX + sizeof PROVIDER_FILE + 1] = "";
    struct link_map *shim = symbol_own_map();
    if (shim)
        dlinfo(shim, RTLD_DI_ORIGIN, path);
    snprintf(path + strlen(path), sizeof PROVIDER_FILE + 1, "/%s", PROVIDER_FILE);

    make_wait_files();
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    struct provider *loaded = library ? loader_find(library, PROVIDER_SYMBOL, NULL) : NULL;
    if (!loaded) {
        WARN_ONCE("cannot trace, so the program runs untraced: %s", dlerror());
    } else if (strcmp(loaded->build, DNNTRACE_BUILD_ID) != 0) {
        WARN_ONCE("%s is of another dnntrace release, so the program runs untraced", path);
        loaded = NULL;
    }
    return loaded;
}

static bool is_fork_helper(const struct object *object, void *data)
{
    (void)data;
    return strstr(object_name(object), "liblttng-ust-fork");
}

/* Takes no lock: one thread may be in a library's constructor, holding the loader's. */
bool tracer_start(void (*on_exit)(void))
{
    if (provider)
        return true;
    starting++;
    struct provider *loaded = load_provider();
    if (loaded) {
        uint64_t none = 0;
        atomic_compare_exchange_strong(&process_id, &none, draw_process_id());
        forks_are_handled = objects_each(is_fork_helper, NULL);
        owner = getpid();
        may_block = getenv("LTTNG_UST_ALLOW_BLOCKING") != NULL;
        loaded->on_exit = on_exit;
        provider = loaded;
    } else {
        unavailable = true;
    }
    starting--;
    return provider;
}

bool tracer_is_unavailable(void)
{
    return unavailable;
}

bool tracer_owns_process(void)
{
    return provider && owner == getpid();
}

void tracer_wait_for_start(void)
{
    for (int waited = 0; starting && !this_thread.depth && waited < START_PATIENCE_MS; waited++)
        usleep(1000);
}

void tracer_before_fork(void)
{
    forking = forks_are_handled ? NULL : provider;
    if (forking)
        forking->before_fork(&mask_before_fork);
}

void tracer_after_fork(bool in_child)
{
    if (in_child) {
        if (starting) /* LTTng is half loaded, by a thread that the child does not have */
            unavailable = true;
        starting = 0;
        process_id = provider ? draw_process_id() : 0;
        owner = getpid();
    }
    if (forking)
        (in_child ? forking->after_fork_in_child
                  : forking->after_fork_in_parent)(&mask_before_fork);
}

/*
 * Where LTTng may block and its consumer has died, every event waits out the channel's timeout, and
 * the program all but stops. A consumer that is merely slow frees a sub-buffer at a time, so under
 * it no thread waits for several events in a row.
 */
void tracer_write(const struct probe *probe, const void *data)
{
    if (!may_block) {
        probe->emit(data);
        return;
    }
    if (PEEK(stalled))
        return;
    /* Until a stall is suspected, the time since the last event stands for this one's wait. */
    int64_t before = this_thread.stalls ? coarse_ms() : this_thread.wrote_ms;
    probe->emit(data);
    this_thread.wrote_ms = coarse_ms();
    this_thread.stalls = this_thread.wrote_ms - before < STALL_MS ? 0 : this_thread.stalls + 1;
    if (UNLIKELY(this_thread.stalls >= STALLS_TO_GIVE_UP)) {
        stalled = true;
        WARN_ONCE("LTTng has stopped taking events, so the program runs on untraced");
    }
}

void tracer_emit(enum event event, void *data)
{
    if (!tracer_wants(event))
        return;
    *(struct stamp *)data = (struct stamp){recording_id, PEEK(process_id)};
    tracer_write(&PEEK(provider)->events[event], data);
}
