#include "verbs.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"

extern const struct verb report_verb, diff_verb;

char *file_of(enum slot slot, const uint8_t *bytes, size_t size)
{
    static int files[SLOT_COUNT];
    static char paths[SLOT_COUNT][32];
    if (!*paths[slot]) {
        files[slot] = memfd_create((const char *[]){"input", "measurements"}[slot], 0);
        snprintf(paths[slot], sizeof *paths, "/proc/self/fd/%d", files[slot]);
    }
    if (ftruncate(files[slot], 0) != 0 || pwrite(files[slot], bytes, size, 0) != (ssize_t)size)
        abort();
    return paths[slot];
}

static int run(const struct verb *verb, char **argv)
{
    current_verb = verb;
    optind = 0;
    return verb->run((int)g_strv_length(argv), argv);
}

void run_verbs(char *input, char *measurements, size_t variety)
{
    static char *const formats[][2] = {
        {"text", "text"}, {"json", "json"}, {"csv", "markdown"}, {"html", "html"}};
    char *const *format = formats[variety % G_N_ELEMENTS(formats)];
    char *report[] = {
        "report",     "--format", format[0], input, measurements ? "--measured" : NULL,
        measurements, NULL};
    if (run(&report_verb, report) == EXIT_SUCCESS && !measurements)
        run(&diff_verb, (char *[]){"diff", "--format", format[1], input, input, NULL});
}
