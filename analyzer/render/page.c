#include "render/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_WIDTH 80
#define LEAST_WIDTH 40
#define LEAST_ROOM 16

struct page page_open(FILE *out)
{
    bool terminal = isatty(fileno(out));
    const char *columns = getenv("COLUMNS"), *no_colour = getenv("NO_COLOR");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize size;
    if (width <= 0 && terminal && ioctl(fileno(out), TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    return (struct page){
        .out = out,
        .width = width <= 0 ? USUAL_WIDTH : (int)CLAMP(width, LEAST_WIDTH, 1000),
        .colour = terminal && !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb") != 0,
    };
}

/* Valid UTF-8 with no control characters, so that a name cannot steer the terminal. */
G_GNUC_PRINTF(1, 0) static char *format_safely(const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *valid = g_utf8_make_valid(raw, -1);
    GString *safe = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character))
            g_string_append_printf(safe, "\\x%02x", character);
        else
            g_string_append_unichar(safe, character);
    }
    return g_string_free(safe, FALSE);
}

#define FORMATTED(text, format)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *(text) = format_safely(format, arguments);                                    \
    va_end(arguments)

static void put_line(struct page *page, enum tone tone, const char *lead, const char *text,
                     size_t length)
{
    static const char *const codes[] = {[TONE_STRONG] = "1",
                                        [TONE_FAINT] = "2",
                                        [TONE_GOOD] = "32",
                                        [TONE_WARNING] = "33",
                                        [TONE_BAD] = "31"};
    if (page->colour && tone != TONE_PLAIN)
        fprintf(page->out, "\033[%sm%s%.*s\033[0m\n", codes[tone], lead, (int)length, text);
    else
        fprintf(page->out, "%s%.*s\n", lead, (int)length, text);
    page->started = true;
}

/* Where a line of `room` columns ends: at a space, else after a separator, else mid-word. */
static const char *line_end(const char *text, int room)
{
    const char *space = NULL, *separator = NULL, *at = text;
    for (; *at; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text)
            space = at;
        room -= g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
        if (room < 0)
            return space ? space : separator ? separator : at;
        if (strchr(",/+", *at) && at > text)
            separator = at + 1;
    }
    return at;
}

static void put_wrapped(struct page *page, enum tone tone, const char *lead, const char *text)
{
    int indent = (int)g_utf8_strlen(lead, -1);
    g_autofree char *blanks = g_strnfill((gsize)indent, ' ');
    do {
        const char *end = line_end(text, MAX(page->width - indent, LEAST_ROOM));
        put_line(page, tone, lead, text, (size_t)(end - text));
        text = end + strspn(end, " ");
        lead = blanks;
    } while (*text);
}

void page_gap(struct page *page)
{
    if (page->started)
        fputc('\n', page->out);
}

void page_heading(struct page *page, const char *format, ...)
{
    FORMATTED(text, format);
    page_gap(page);
    put_wrapped(page, TONE_STRONG, "", text);
}

void page_text(struct page *page, enum tone tone, const char *lead, const char *format, ...)
{
    FORMATTED(text, format);
    put_wrapped(page, tone, lead, text);
}

void page_line(struct page *page, enum tone tone, const char *format, ...)
{
    FORMATTED(text, format);
    put_line(page, tone, "", text, strlen(text));
}
