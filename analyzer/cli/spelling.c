#include "cli/spelling.h"

#include <glib.h>
#include <string.h>

#define LONGEST_WORD 32

/* Edits, a swap of neighbours counting as one. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b), cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return LONGEST_WORD;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j)
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                           cost[i - 1][j - 1] +
                               (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *spelling_nearest(const char *typed, const char *const *words)
{
    const char *nearest = NULL;
    for (size_t least = strlen(typed) > 4 ? 3 : 2; *words; words++) {
        size_t edits = distance(typed, *words);
        if (edits < least) {
            least = edits;
            nearest = *words;
        }
    }
    return nearest;
}
