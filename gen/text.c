#include "text.h"

#include <glib.h>
#include <string.h>

#include "fail.h"

char *text_read(const char *path)
{
    char *text;
    GError *problem = NULL;
    if (!g_file_get_contents(path, &text, NULL, &problem))
        fail("%s", problem->message);
    return text;
}

char **text_read_lines(const char *path)
{
    g_autofree char *text = text_read(path);
    char **lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        (*line)[strcspn(*line, "#")] = '\0';
        g_strchomp(*line);
    }
    return lines;
}
