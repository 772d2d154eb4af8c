#include "core/counts_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    COUNT_WIDTH = 20,
    LINE_SIZE = SIM_NAME_SIZE + COUNT_WIDTH + 1
};

static const char *folder;
static char *text;
static size_t text_size;

__attribute__((constructor)) static void read_environment(void)
{
    folder = getenv("DNNSIM_COUNTS");
}

bool sim_counts_file_wanted(void)
{
    return folder != NULL;
}

static void create_file(void)
{
    /* The pid alone is not unique: a process keeps it through exec. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d-XXXXXX", folder, getpid());
    int fd = mkstemp(path);
    text = MAP_FAILED;
    if (fd >= 0 && ftruncate(fd, (off_t)text_size) == 0)
        text = mmap(NULL, text_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (text == MAP_FAILED) {
        fprintf(stderr, "dnnsim: cannot write counts to %s: %m\n", folder);
        _exit(125);
    }
    close(fd);
    memset(text, ' ', text_size);
}

void sim_counts_file_write(int line, int line_count, const char *function, uint64_t count)
{
    if (!text) {
        text_size = (size_t)line_count * LINE_SIZE;
        create_file();
    }
    char buffer[LINE_SIZE + 1];
    snprintf(buffer, sizeof buffer, "%-*s%*" PRIu64 "\n", SIM_NAME_SIZE, function, COUNT_WIDTH,
             count);
    memcpy(text + (size_t)line * LINE_SIZE, buffer, LINE_SIZE);
}

void sim_counts_file_forget(void)
{
    if (text)
        munmap(text, text_size);
    text = NULL;
}
