#include "record/buffers.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "install/install.h"
#include "model/phrase.h"

#define KIB UINT64_C(1024)
#define LEAST_PART (8 * KIB)
#define CPU_OVERHEAD (8 * KIB) /* LTTng's own state, in each CPU's file */
#define MOST_IN_ALL (512 * KIB * KIB)

static uint64_t size_in_all(const struct buffers *buffers)
{
    return buffers->cpus * (buffers->part_size * buffers->parts + CPU_OVERHEAD);
}

/* A quarter at most: data loaders and NCCL live in /dev/shm too, and crash when it is full. */
bool buffers_fit(struct buffers *buffers, uint64_t room, uint64_t cpus, bool all_calls)
{
    *buffers = (struct buffers){(all_calls ? 2048 : 1024) * KIB, 4, cpus, room};
    uint64_t allowed = MIN(room / 4, MOST_IN_ALL);
    while (size_in_all(buffers) > allowed && buffers->part_size > LEAST_PART)
        buffers->part_size /= 2;
    if (size_in_all(buffers) > allowed)
        buffers->parts = 2;
    return size_in_all(buffers) <= allowed;
}

/* The file reads "0-255". Virtual machines list many more than they have. */
static uint64_t count_possible_cpus(void)
{
    g_autofree char *list = NULL;
    uint64_t count = (uint64_t)MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
    if (!g_file_get_contents("/sys/devices/system/cpu/possible", &list, NULL, NULL))
        return count;
    const char *dash = strrchr(g_strdelimit(list, ",", '-'), '-');
    return MAX(count, g_ascii_strtoull(dash ? dash + 1 : list, NULL, 10) + 1);
}

bool buffers_plan(struct buffers *buffers, bool all_calls, GError **error)
{
    struct statvfs shm;
    if (access("/dev/shm", W_OK) != 0 || statvfs("/dev/shm", &shm) != 0) {
        g_set_error(error, SETUP_ERROR, 0, "LTTng needs a writable /dev/shm: %s",
                    g_strerror(errno));
        return false;
    }
    /* A tmpfs without a limit reports no blocks at all. */
    uint64_t room = shm.f_blocks ? (uint64_t)shm.f_bavail * shm.f_frsize : UINT64_MAX;
    if (buffers_fit(buffers, room, count_possible_cpus(), all_calls))
        return true;
    g_set_error(error, SETUP_ERROR, 0,
                "/dev/shm has %s free, and recording on %s needs %s; free some, or start the "
                "container with a larger --shm-size",
                phrase_bytes((int64_t)room).text, phrase_counted(buffers->cpus, "CPU").text,
                phrase_bytes((int64_t)size_in_all(buffers) * 4).text);
    return false;
}
