/* dnntrace diff */
#include <stdlib.h>
#include <string.h>

#include "cli/reading.h"
#include "render/diff_html.h"
#include "render/diff_json.h"
#include "render/diff_markdown.h"
#include "render/diff_text.h"

#define EXIT_REGRESSION 1
#define USUAL_TOP 20

static const char help[] =
    "Usage: dnntrace diff [OPTIONS] BEFORE AFTER\n"
    "       dnntrace diff [OPTIONS] --before INPUT... --after INPUT...\n"
    "\n"
    "Shows what changed between two runs, by time lost, and why. Each is a trace\n"
    "folder, a saved JSON report or a cuDNN API log. With several runs a side, the\n"
    "runs are the samples. Exits 0 for no regression, 1 for one, 2 for trouble.\n"
    "\n"
    "  --format FORMAT       text (the default), json, markdown or html\n"
    "  --threshold PERCENT   the least change worth reporting (5)\n"
    "  --fail-on LIST        what counts as a regression (slower,failures); also\n"
    "                        removed, added, algorithm, problem, calls, workspace,\n"
    "                        planning, inconclusive, untimed, or none\n"
    "  --clock gpu|host      compare GPU time (the default), or the time to queue\n"
    "  --range NAME          only what ran inside the range of that name\n"
    "  --top N               changes to show (20); 0 shows all\n";

static const char *const format_names[] = {"text", "json", "markdown", "html", NULL};
static void (*const renderers[])(FILE *out, const struct diff *diff, size_t top) = {
    diff_render_text, diff_render_json, diff_render_markdown, diff_render_html};

static const struct {
    const char *word;
    unsigned bits;
} gates[] = {
    {"slower", VERDICT_BIT(DIFF_SLOWER)},
    {"failures", CAUSE_BIT(CAUSE_FAILURES)},
    {"removed", VERDICT_BIT(DIFF_REMOVED)},
    {"added", VERDICT_BIT(DIFF_ADDED)},
    {"algorithm", CAUSES_OF_CHOICE},
    {"problem", CAUSE_BIT(CAUSE_PROBLEM)},
    {"calls", CAUSE_BIT(CAUSE_MORE_CALLS) | CAUSE_BIT(CAUSE_FEWER_CALLS)},
    {"workspace", CAUSE_BIT(CAUSE_WORKSPACE)},
    {"planning", CAUSE_BIT(CAUSE_PLANNING)},
    {"inconclusive", VERDICT_BIT(DIFF_INCONCLUSIVE)},
    {"untimed", VERDICT_BIT(DIFF_UNTIMED)},
    {"none", 0},
};

struct request {
    int format;
    size_t top;
    struct diff_options options;
    struct read_options reading;
    bool gates_given;
    GArray *inputs[SIDES + 1]; /* struct diff_input; last, those that came before any side */
};

static void parse_gates(struct request *request, const char *list)
{
    const char *words[G_N_ELEMENTS(gates) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(gates); i++)
        words[i] = gates[i].word;
    if (!request->gates_given)
        request->options.fail_on = 0;
    request->gates_given = true;
    do {
        char word[64];
        size_t length = strcspn(list += strspn(list, " "), ",");
        g_strlcpy(word, list, MIN(length + 1, sizeof word));
        request->options.fail_on |= gates[cli_parse_word("--fail-on", word, words)].bits;
        list += length;
    } while (*list++);
}

static double parse_threshold(char *text)
{
    if (g_str_has_suffix(text, "%"))
        text[strlen(text) - 1] = '\0';
    return cli_parse_number("--threshold", text, 0, 1e6) / 100;
}

static void parse_option(struct request *request, int option)
{
    static const char *const clock_names[] = {"gpu", "host", NULL};
    if (option == 'f')
        request->format = cli_parse_word("--format", optarg, format_names);
    else if (option == 'p')
        request->options.threshold = parse_threshold(optarg);
    else if (option == 'g')
        parse_gates(request, optarg);
    else if (option == 'c')
        request->options.clock =
            cli_parse_word("--clock", optarg, clock_names) ? RUN_CLOCK_HOST : RUN_CLOCK_GPU;
    else if (option == 'r')
        request->reading.range = optarg;
    else
        request->top = (size_t)cli_parse_integer("--top", optarg, 0, INT32_MAX);
}

static void add_input(GArray *inputs, const char *name)
{
    /* The same run twice would pass for two samples that agree. */
    for (guint i = 0; i < inputs->len; i++) {
        const char *earlier = g_array_index(inputs, struct diff_input, i).name;
        if (strcmp(earlier, name) == 0 || cli_same_file(earlier, name))
            cli_misuse("%s is given twice for one side", name);
    }
    g_array_append_vals(inputs, &(struct diff_input){.name = name}, 1);
}

static void settle_sides(GArray *const *inputs)
{
    const GArray *loose = inputs[SIDES];
    if (!inputs[BEFORE]->len && !inputs[AFTER]->len && loose->len == SIDES) {
        for (int side = 0; side < SIDES; side++)
            add_input(inputs[side], g_array_index(loose, struct diff_input, side).name);
    } else if (loose->len || !inputs[BEFORE]->len || !inputs[AFTER]->len) {
        cli_misuse("diff needs BEFORE and AFTER, or --before INPUT... --after INPUT...");
    }
}

/* Arguments are taken in order, so that a shell pattern can follow --before and --after. */
static void parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"before", required_argument, NULL, 'b'},
        {"after", required_argument, NULL, 'a'},
        {"format", required_argument, NULL, 'f'},
        {"threshold", required_argument, NULL, 'p'},
        {"fail-on", required_argument, NULL, 'g'},
        {"clock", required_argument, NULL, 'c'},
        {"range", required_argument, NULL, 'r'},
        {"top", required_argument, NULL, 't'},
        {0},
    };
    int side = SIDES;
    for (bool options_ended = false; optind < argc;) {
        int start = optind, option = options_ended ? -1 : cli_next_option(argc, argv, "+", options);
        if (option == -1 && optind > start) {
            options_ended = true;
        } else if (option == 'b' || option == 'a') {
            side = option == 'b' ? BEFORE : AFTER;
            add_input(request->inputs[side], optarg);
        } else if (option != -1) {
            parse_option(request, option);
        } else if (side == SIDES) {
            g_array_append_vals(request->inputs[side], &(struct diff_input){.name = argv[optind++]},
                                1);
        } else {
            add_input(request->inputs[side], argv[optind++]);
        }
    }
    settle_sides(request->inputs);
    request->top = request->top ? request->top : SIZE_MAX;
}

static bool read_side(GArray *inputs, const struct read_options *options)
{
    for (guint i = 0; i < inputs->len; i++) {
        struct diff_input *input = &g_array_index(inputs, struct diff_input, i);
        input->run = reading_run((char *const *)&input->name, 1, *options);
        if (!input->run)
            return false;
    }
    return true;
}

static void clear_input(void *input)
{
    run_free((struct run *)((struct diff_input *)input)->run);
}

static int compare(const struct request *request)
{
    for (int side = 0; side < SIDES; side++) {
        if (!read_side(request->inputs[side], &request->reading))
            return EXIT_TROUBLE;
    }
    struct diff *diff =
        diff_new(request->inputs[BEFORE], request->inputs[AFTER], &request->options);
    renderers[request->format](stdout, diff, request->top);
    /* The formats for people have them at their head. */
    for (guint i = 0; renderers[request->format] == diff_render_json && i < diff->caveats->len; i++)
        cli_warn("%s", (char *)diff->caveats->pdata[i]);
    int status = diff->regression ? EXIT_REGRESSION : EXIT_SUCCESS;
    diff_free(diff);
    return status;
}

static int run_diff(int argc, char **argv)
{
    struct request request = {
        .top = USUAL_TOP,
        .options = diff_usual_options,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(request.inputs); i++) {
        request.inputs[i] = g_array_new(FALSE, FALSE, sizeof(struct diff_input));
        g_array_set_clear_func(request.inputs[i], clear_input);
    }
    parse(&request, argc, argv);
    int status = compare(&request);
    for (size_t i = 0; i < G_N_ELEMENTS(request.inputs); i++)
        g_array_unref(request.inputs[i]);
    return status;
}

const struct verb diff_verb = {"diff", "show what changed between two runs, and why", help,
                               EXIT_TROUBLE, run_diff};
