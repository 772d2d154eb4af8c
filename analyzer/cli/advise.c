/* `dnntrace advise`: the advice for a typed shape, as if a run had used STANDARD for it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advise/gpus.h"
#include "cli/cli.h"
#include "model/words.h"
#include "render/advice_json.h"
#include "render/advice_text.h"

#define LARGEST INT32_MAX /* cuDNN's sizes are ints */

static const char *const cells[] = {"lstm", "gru", "relu", "tanh", NULL};
static const char *const dtypes[] = {"fp16", "bf16", "fp32", "fp64", NULL};
static const char *const biases[] = {"double", "input", "recurrent", "none", NULL};
static const char *const formats[] = {"text", "json", NULL};
static const char *const frameworks[] = {"pytorch", "tensorflow", "jax", "onnxruntime",
                                         "mxnet",   "cupy",       NULL};

struct request {
    struct problem problem;
    struct platform platform;
    int cc, sms;
    bool json;
};

static const char *parse_word(const char *option, const char *const *words)
{
    return word_intern(words[cli_parse_word(option, optarg, words)]);
}

static const struct gpu *parse_gpu(const char *name)
{
    const struct gpu *gpu = gpu_named(name);
    if (!gpu)
        cli_misuse("unknown GPU '%s'; give --cc and --sms, or one of: %s", name, gpu_names());
    return gpu;
}

static int parse_cc(const char *text)
{
    if (!g_regex_match_simple("^[1-9][0-9]?\\.[0-9]$", text, G_REGEX_DOLLAR_ENDONLY, 0))
        cli_misuse("--cc takes a compute capability, such as 8.0; not '%s'", text);
    return (int)lround(g_ascii_strtod(text, NULL) * 10);
}

static uint32_t parse_cudnn(const char *text)
{
    if (!g_regex_match_simple("^([78](\\.[0-9])|9(\\.[0-9]{1,2}))(\\.[0-9]{1,2})?$|^[789]$", text,
                              G_REGEX_DOLLAR_ENDONLY, 0))
        cli_misuse("--cudnn takes a version of cuDNN 7, 8 or 9, such as 8.9.7; not '%s'", text);
    char *end;
    long major = strtol(text, &end, 10);
    long minor = *end ? strtol(end + 1, &end, 10) : 0;
    long patch = *end ? strtol(end + 1, &end, 10) : 0;
    return (uint32_t)(major * (major >= 9 ? 10000 : 1000) + minor * 100 + patch);
}

static void parse_option(struct request *request, int option)
{
    struct rnn_problem *rnn = &request->problem.rnn;
    switch (option) {
    case 'g':
        request->platform.gpu = parse_gpu(optarg);
        break;
    case 'C':
        request->cc = parse_cc(optarg);
        break;
    case 'S':
        request->sms = (int)cli_parse_integer("--sms", optarg, 1, 10000);
        break;
    case 'V':
        request->platform.cudnn_version = parse_cudnn(optarg);
        break;
    case 'F':
        request->platform.framework = parse_word("--framework", frameworks);
        break;
    case 'c':
        rnn->cell = parse_word("--cell", cells);
        break;
    case 'd':
        rnn->dtype = parse_word("--dtype", dtypes);
        break;
    case 'm':
        rnn->math_precision = parse_word("--math", dtypes);
        break;
    case 'B':
        rnn->bias = parse_word("--bias", biases);
        break;
    case 'H':
        rnn->hidden = cli_parse_integer("--hidden", optarg, 1, LARGEST);
        break;
    case 'i':
        rnn->input = cli_parse_integer("--input", optarg, 1, LARGEST);
        break;
    case 'b':
        rnn->batch = cli_parse_integer("--batch", optarg, 1, LARGEST);
        break;
    case 's':
        rnn->seq = cli_parse_integer("--seq", optarg, 1, LARGEST);
        break;
    case 'l':
        rnn->layers = cli_parse_integer("--layers", optarg, 1, LARGEST);
        break;
    case 'p':
        rnn->proj = cli_parse_integer("--proj", optarg, 0, LARGEST);
        break;
    case '2':
        rnn->bidirectional = true;
        break;
    case 'v':
        rnn->variable_lengths = true;
        break;
    default:
        request->json = cli_parse_word("--format", optarg, formats) == 1;
    }
}

static void settle_gpu(struct request *request)
{
    if (request->platform.gpu && (request->cc || request->sms))
        cli_misuse("give either --gpu, or --cc and --sms");
    if (!request->platform.gpu && !(request->cc && request->sms))
        cli_misuse("name the GPU with --gpu, or with both --cc and --sms");
    if (!request->platform.gpu)
        request->platform.gpu = gpu_intern(NULL, request->cc, request->sms);
}

static void settle_shape(struct rnn_problem *rnn)
{
    const struct {
        bool given;
        const char *option;
    } needed[] = {{rnn->cell, "--cell"},   {rnn->dtype, "--dtype"}, {rnn->hidden, "--hidden"},
                  {rnn->input, "--input"}, {rnn->batch, "--batch"}, {rnn->seq, "--seq"}};
    const char *missing = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (!needed[i].given)
            missing = missing ? word_printf("%s, %s", missing, needed[i].option) : needed[i].option;
    }
    if (missing)
        cli_misuse("the shape lacks %s", missing);
    if (rnn->proj > rnn->hidden)
        cli_misuse("--proj cannot be larger than --hidden");
    if (rnn->proj == rnn->hidden)
        rnn->proj = 0; /* cuDNN's way of saying that there is none */
    if (rnn->proj && !word_is(rnn->cell, "lstm"))
        cli_misuse("only an LSTM has a projection");
    const char *usual = word_intern(word_is(rnn->dtype, "fp64") ? "fp64" : "fp32");
    if (!rnn->math_precision)
        rnn->math_precision = usual;
    if (rnn->math_precision != usual && rnn->math_precision != rnn->dtype)
        cli_misuse("%s data cannot have --math %s", rnn->dtype, rnn->math_precision);
}

static void parse_request(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"gpu", required_argument, NULL, 'g'},
        {"cc", required_argument, NULL, 'C'},
        {"sms", required_argument, NULL, 'S'},
        {"cudnn", required_argument, NULL, 'V'},
        {"framework", required_argument, NULL, 'F'},
        {"cell", required_argument, NULL, 'c'},
        {"dtype", required_argument, NULL, 'd'},
        {"math", required_argument, NULL, 'm'},
        {"bias", required_argument, NULL, 'B'},
        {"hidden", required_argument, NULL, 'H'},
        {"input", required_argument, NULL, 'i'},
        {"batch", required_argument, NULL, 'b'},
        {"seq", required_argument, NULL, 's'},
        {"layers", required_argument, NULL, 'l'},
        {"proj", required_argument, NULL, 'p'},
        {"bidirectional", no_argument, NULL, '2'},
        {"variable-lengths", no_argument, NULL, 'v'},
        {"format", required_argument, NULL, 'f'},
        {0},
    };
    problem_init(&request->problem, "rnn_forward", PROBLEM_RNN);
    request->problem.rnn.layers = 1;
    request->problem.rnn.training = true;
    request->problem.rnn.bias = word_intern("double");
    request->platform.cudnn_version = ASSUMED_CUDNN;
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;)
        parse_option(request, option);
    if (optind < argc)
        cli_misuse("unexpected argument '%s'; for a trace, use 'dnntrace report'", argv[optind]);
    settle_gpu(request);
    settle_shape(&request->problem.rnn);
}

static struct run *run_of_request(struct request *request)
{
    static const char *const kinds[] = {"rnn_forward", "rnn_backward_data", "rnn_backward_weights"};
    struct choice standard = {.algo = algo_word(ALGO_STANDARD)};
    struct run *run = run_new();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        request->problem.kind = word_intern(kinds[i]);
        run_op(run, &request->problem, &standard, &request->platform)->count = 1;
    }
    /* Not run_finish(): there is nothing to rank by, and the passes should stay in this order. */
    return run;
}

static int run_advise(int argc, char **argv)
{
    struct request request = {0};
    parse_request(&request, argc, argv);
    struct run *run = run_of_request(&request);
    struct advice *advice = advice_for_run(run, NULL);
    if (request.json) {
        advice_print_shape_json(stdout, advice, run);
    } else {
        struct page page = page_open(stdout);
        advice_render_shape(&page, advice, run);
    }
    advice_free(advice);
    run_free(run);
    return EXIT_SUCCESS;
}

const struct verb advise_verb = {
    .name = "advise",
    .summary = "say whether a persistent algorithm suits an RNN, without a trace",
    .help = "Usage: dnntrace advise (--gpu NAME | --cc X.Y --sms N) --cell CELL --dtype TYPE\n"
            "                       --hidden N --input N --batch N --seq N [OPTIONS]\n"
            "\n"
            "Grades cuDNN's persistent RNN algorithms for one shape, against STANDARD.\n"
            "\n"
            "  --gpu NAME            a common GPU, such as A100 or \"RTX 4090\"\n"
            "  --cc X.Y              or its compute capability,\n"
            "  --sms N               with its number of SMs\n"
            "  --cell lstm|gru|relu|tanh\n"
            "  --dtype fp16|bf16|fp32|fp64\n"
            "  --hidden N            the hidden size\n"
            "  --input N             the input size\n"
            "  --batch N             sequences in a batch\n"
            "  --seq N               the sequence length, or the longest\n"
            "  --layers N            stacked layers (default 1)\n"
            "  --bidirectional       both directions\n"
            "  --variable-lengths    unequal lengths in a batch, as in a PackedSequence\n"
            "  --proj N              an LSTM's projection size\n"
            "  --bias double|input|recurrent|none\n"
            "                        the bias mode (default double)\n"
            "  --math fp16|bf16|fp32|fp64\n"
            "                        the math precision (default fp32, or fp64 for fp64)\n"
            "  --cudnn VERSION       such as 8.9.7 (default 9.19)\n"
            "  --framework pytorch|tensorflow|jax|onnxruntime|mxnet|cupy\n"
            "                        (default: a program that calls cuDNN itself)\n"
            "  --format text|json    (default text)\n",
    .trouble = EXIT_TROUBLE,
    .run = run_advise,
};
