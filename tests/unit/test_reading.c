/* What the command line cannot be made to do at will: a trace that changes in mid-reading. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <unistd.h>

#include "janitor/janitor.h"
#include "read/input.h"

#define FIXTURE SOURCE_DIR "/tests/fixtures/formats/lossy-1/ust/uid/0/64-bit"
#define THIRD_PACKET 32768

static char *copy_into(const char *folder, const char *name)
{
    g_autofree char *from = g_build_filename(FIXTURE, name, NULL), *bytes = NULL;
    char *to = g_build_filename(folder, name, NULL);
    gsize size;
    assert_true(g_file_get_contents(from, &bytes, &size, NULL));
    assert_true(g_file_set_contents(to, bytes, (gssize)size, NULL));
    return to;
}

static void spoil_a_later_packet(const struct call *call, void *stream)
{
    (void)call;
    int file = open(stream, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(file, "junk", 4, THIRD_PACKET), 4);
    close(file);
}

static void calls_are_not_given_twice_if_the_trace_changes(void **state)
{
    (void)state;
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "dnntrace-test-XXXXXX", NULL);
    struct janitor *janitor = janitor_make_folder(folder);
    assert_non_null(janitor);
    g_free(copy_into(folder, "metadata"));
    g_autofree char *stream = copy_into(folder, "dnntrace_0");

    g_autoptr(GError) error = NULL;
    struct read_options options = {.on_call = spoil_a_later_packet, .data = stream};
    struct run *run = read_inputs(&folder, 1, &options, &error);
    janitor_finish(janitor);
    assert_null(run);
    assert_non_null(strstr(error->message, "changed while it was being read"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_are_not_given_twice_if_the_trace_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
