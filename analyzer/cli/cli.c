#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/spelling.h"
#include "render/page.h"

const struct verb *current_verb;

G_GNUC_PRINTF(1, 0) static void complain(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    struct page page = page_open(stderr);
    /* In a job's log a message stays one line, so that it can be searched for. */
    if (isatty(STDERR_FILENO))
        page_text(&page, TONE_PLAIN, "dnntrace: ", "%s", text);
    else
        page_line(&page, TONE_PLAIN, "dnntrace: %s", text);
}

static int trouble_status(void)
{
    return current_verb ? current_verb->trouble : EXIT_TROUBLE;
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

int cli_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return trouble_status();
}

void cli_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fprintf(stderr, "See 'dnntrace %s%s--help'.\n", current_verb ? current_verb->name : "",
            current_verb ? " " : "");
    exit(trouble_status());
}

G_GNUC_NORETURN static void refuse_option(const char *typed, const struct option *options)
{
    if (!g_str_has_prefix(typed, "--"))
        cli_misuse("unknown option '-%c'", optopt);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; options->name; options++)
        g_ptr_array_add(names, (char *)options->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *name = g_strndup(typed + 2, strcspn(typed + 2, "="));
    const char *nearest = spelling_nearest(name, (const char *const *)names->pdata);
    if (nearest && strcmp(nearest, name) == 0)
        cli_misuse("option '--%s' takes no value", name);
    if (nearest)
        cli_misuse("unknown option '--%s'; did you mean '--%s'?", name, nearest);
    cli_misuse("unknown option '--%s'", name);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    /* A colon at the head, after any '+', makes getopt tell a missing value from a wrong name. */
    bool in_order = *letters == '+';
    g_autofree char *spec = g_strconcat(in_order ? "+:" : ":", letters + in_order, NULL);
    int option = getopt_long(argc, argv, spec, options, NULL);
    if (option == ':')
        cli_misuse("option '%s' needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    if (optopt != 'h' && strcmp(argv[optind - 1], "--help") != 0)
        refuse_option(argv[optind - 1], options);
    fputs(current_verb->help, stdout);
    exit(EXIT_SUCCESS);
}

int cli_parse_word(const char *option, const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    }
    cli_misuse("%s takes one of %s; not '%s'", option, g_strjoinv(", ", (char **)words), text);
}

int64_t cli_parse_integer(const char *option, const char *text, int64_t least, int64_t most)
{
    gint64 value;
    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL))
        cli_misuse("%s takes a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                   "; not '%s'",
                   option, least, most, text);
    return value;
}

double cli_parse_number(const char *option, const char *text, double least, double most)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most))
        cli_misuse("%s takes a number from %g to %g; not '%s'", option, least, most, text);
    return value;
}

bool cli_same_file(const char *left, const char *right)
{
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

char *cli_quote(const char *text)
{
    bool plain = *text != '\0';
    for (const char *at = text; *at; at++)
        plain &= g_ascii_isalnum(*at) || strchr("_-./+:@,", *at);
    return plain ? g_strdup(text) : g_shell_quote(text);
}
