#include "trace/lifecycle.h"

#include <errno.h>
#include <stdlib.h>

#include "base/locks.h"
#include "base/thread.h"
#include "bind/adopt.h"
#include "bind/library.h"
#include "gpu/handle.h"
#include "state/descriptors.h"
#include "trace/announce.h"
#include "trace/ledger.h"
#include "trace/region.h"
#include "trace/tracer.h"

static uint64_t born_ns;

static void before_fork(void)
{
    int saved_errno = errno;
    tracer_wait_for_start();
    lock_all();
    descriptors_freeze();
    this_thread.depth++; /* fork handlers older than ours run now, and must not enter the shim */
    tracer_before_fork();
    errno = saved_errno;
}

static void after_fork_in_parent(void)
{
    int saved_errno = errno;
    tracer_after_fork(false);
    this_thread.depth--;
    descriptors_thaw();
    unlock_all(false);
    errno = saved_errno;
}

/* The child is a new process in the trace. It keeps the descriptors, and leaves the GPU alone. */
static void after_fork_in_child(void)
{
    int saved_errno = errno;
    born_ns = now_ns();
    announce_after_fork();
    ledger_after_fork();
    handle_after_fork();
    tracer_after_fork(true);
    this_thread.depth--;
    descriptors_thaw();
    unlock_all(true);
    errno = saved_errno;
}

static void set_up(void)
{
    born_ns = now_ns();
    const char *recording = getenv(ENV_RECORDING);
    recording_id = recording ? (uint32_t)strtoul(recording, NULL, 10) : 0;
    region_set_up();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void lifecycle_begin(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    lifecycle_begin();
    adopt_enable();
    errno = saved_errno;
}

/* A cuDNN that came with a plug-in and was never looked into is noticed here at the latest. */
__attribute__((destructor)) static void on_unload(void)
{
    library_check_majors();
}

static void write_end(void)
{
    if (!provider || !tracer_owns_process() || !announce_has_spoken())
        return;
    int saved_errno = errno;
    if (ledger_flush())
        EMIT(process_end, .age_ns = lifecycle_age_ns());
    errno = saved_errno;
}

/* A thread's first event allocates LTTng's thread-local storage, which a signal handler must not.
 */
void lifecycle_leaving(void)
{
    if (this_thread.ledger)
        write_end();
}

/* For a recording that began within the last second, this is the only time that it is told. */
void lifecycle_exiting(void)
{
    if (tracer_owns_process() && announce_has_spoken()) {
        announce_soon();
        announce_if_due();
    }
    write_end();
}

uint64_t lifecycle_age_ns(void)
{
    return now_ns() - born_ns;
}
