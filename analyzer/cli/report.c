/* dnntrace report */
#include <stdlib.h>
#include <string.h>

#include "advise/measured.h"
#include "cli/output.h"
#include "cli/reading.h"
#include "cli/sorting.h"
#include "findings/findings.h"
#include "model/caveats.h"
#include "model/group.h"
#include "read/measurements.h"
#include "render/report.h"

static const char help[] =
    "Usage: dnntrace report [OPTIONS] INPUT...\n"
    "\n"
    "Shows where a persistent RNN algorithm would have helped, other findings, then\n"
    "operations by time, failures and call counts. An INPUT is a trace folder, a\n"
    "cuDNN API log or a saved JSON report; '-' is stdin. Several are merged.\n"
    "\n"
    "  --format FORMAT   text (the default), json, csv or html\n"
    "  -o FILE           write there, in the format of its ending unless one is given\n"
    "  --measured FILE   give measured verdicts, from what 'dnntrace replay' saved\n"
    "  --sort KEY        order operations by time (the default), calls, median, p95,\n"
    "                    workspace or kind\n"
    "  --top N           rows to show of each table; 0 shows all. JSON has all\n" READING_HELP;

static const struct format {
    const char *name;
    void (*render)(FILE *out, const struct report *report);
} formats[] = {
    {"text", report_render_text},
    {"json", report_render_json},
    {"csv", report_render_csv},
    {"html", report_render_html},
};

struct request {
    const struct format *format;
    const char *output;
    const char *measured;
    enum sort_key sort;
    size_t top;
    struct read_options reading;
    struct report report; /* once the inputs are read */
};

static const struct format *format_named(const char *text)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;
    return &formats[cli_parse_word("--format", text, names)];
}

static const struct format *format_of_file(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(dot + 1, formats[i].name) == 0)
            return &formats[i];
    }
    return &formats[0];
}

static struct request parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"measured", required_argument, NULL, 'm'},
        {"sort", required_argument, NULL, 's'},
        {"top", required_argument, NULL, 't'},
        READING_OPTIONS,
        {0},
    };
    struct request request = {0};
    for (int option; (option = cli_next_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'f') {
            request.format = format_named(optarg);
        } else if (option == 'o') {
            request.output = optarg;
        } else if (option == 'm') {
            request.measured = optarg;
        } else if (option == 's') {
            request.sort = cli_parse_word("--sort", optarg, sort_names);
        } else if (option == 't') {
            size_t top = (size_t)cli_parse_integer("--top", optarg, 0, INT32_MAX);
            request.top = top ? top : SIZE_MAX;
        } else {
            reading_take_option(&request.reading, option, optarg);
        }
    }
    if (optind == argc)
        cli_misuse("report needs an INPUT, such as the folder that 'dnntrace record' wrote");
    request.format = request.format ? request.format : format_of_file(request.output);
    output_check(request.output, argv + optind, argc - optind);
    output_check(request.output, (char *[]){(char *)request.measured}, request.measured != NULL);
    return request;
}

static void render(FILE *out, const void *data)
{
    const struct request *request = data;
    request->format->render(out, &request->report);
}

static int show(struct request *request, const struct run *run, const struct measurements *measured)
{
    struct advice *advice = advice_for_run(run, measured);
    g_autoptr(GPtrArray) findings = findings_of_run(run);
    g_autoptr(GPtrArray) caveats = caveats_of_run(run);
    g_autoptr(GPtrArray) groups = groups_of_run(run);
    g_autoptr(GPtrArray) listed = sorted_rows(groups, run, request->sort, false);
    g_autoptr(GPtrArray) ops = sorted_rows(run->ops, run, request->sort, true);
    request->report = (struct report){
        .run = run,
        .advice = advice,
        .findings = findings,
        .groups = groups,
        .listed = listed,
        .ops = ops,
        .order = request->sort == SORT_TIME ? NULL : sort_names[request->sort],
        .caveats = caveats,
        .scope = reading_scope(run),
        .top = request->top,
    };
    int status = output_write(request->output, render, request);

    /* Text has them at its head. Other formats go to files, where nobody may look. */
    for (guint i = 0; request->format->render != report_render_text && i < caveats->len; i++)
        cli_warn("%s", (char *)caveats->pdata[i]);
    advice_free(advice);
    return status;
}

static int run_report(int argc, char **argv)
{
    struct request request = parse(argc, argv);
    g_autoptr(GError) error = NULL;
    struct measurements *measured = NULL;
    if (request.measured && !(measured = read_measurements(request.measured, &error)))
        return cli_error("%s", error->message);

    int status = EXIT_TROUBLE;
    struct run *run = reading_run(argv + optind, argc - optind, request.reading);
    if (run) {
        const char *mismatch = measured ? measured_mismatch(measured, run) : NULL;
        status = mismatch ? cli_error("cannot use %s: %s", request.measured, mismatch)
                          : show(&request, run, measured);
        run_free(run);
    }
    measurements_free(measured);
    return status;
}

const struct verb report_verb = {"report", "show advice, operations and calls from a trace", help,
                                 EXIT_TROUBLE, run_report};
