/* dnntrace report */
#include <stdlib.h>

#include "cli/cli.h"
#include "model/caveats.h"
#include "model/group.h"
#include "read/input.h"
#include "render/report.h"

static const char help[] =
    "Usage: dnntrace report [OPTIONS] INPUT...\n"
    "\n"
    "Shows where a persistent RNN algorithm would have helped, then operations by\n"
    "time, failures and call counts. An INPUT is a trace folder.\n"
    "\n"
    "  --format FORMAT   text (the default) or json\n"
    "  --range NAME      only what ran inside the range that the program named so\n"
    "  --top N           rows to show of each table (20); 0 shows all\n";

static const char *const format_names[] = {"text", "json", NULL};
static void (*const renderers[])(FILE *out, const struct report *report) = {report_render_text,
                                                                            report_render_json};

struct request {
    int format;
    size_t top;
    struct read_options reading;
};

static struct request parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"range", required_argument, NULL, 'r'},
        {"top", required_argument, NULL, 't'},
        {0},
    };
    struct request request = {.top = REPORT_USUAL_TOP};
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;) {
        if (option == 'f')
            request.format = cli_parse_word("--format", optarg, format_names);
        else if (option == 'r')
            request.reading.range = optarg;
        else
            request.top = (size_t)cli_parse_integer("--top", optarg, 0, INT32_MAX);
    }
    if (optind == argc)
        cli_misuse("report needs an INPUT: the folder that 'dnntrace record' wrote");
    request.top = request.top ? request.top : SIZE_MAX;
    return request;
}

static int run_report(int argc, char **argv)
{
    struct request request = parse(argc, argv);
    g_autoptr(GError) error = NULL;
    struct run *run = read_inputs(argv + optind, argc - optind, &request.reading, &error);
    if (!run)
        return cli_error("%s", error->message);

    struct advice *advice = advice_for_run(run, NULL);
    g_autoptr(GPtrArray) groups = groups_of_run(run);
    g_autoptr(GPtrArray) caveats = caveats_of_run(run);
    renderers[request.format](
        stdout, &(struct report){run, advice, groups, caveats, request.reading.range, request.top});
    /* Text has them at its head. Other formats go to files, where nobody may look. */
    for (guint i = 0; renderers[request.format] != report_render_text && i < caveats->len; i++)
        cli_warn("%s", (char *)caveats->pdata[i]);
    advice_free(advice);
    run_free(run);
    return EXIT_SUCCESS;
}

const struct verb report_verb = {"report", "show advice, operations and calls from a trace", help,
                                 EXIT_TROUBLE, run_report};
