#include "read/log.h"

bool log_is_in(const char *start, const char *end)
{
    return memmem(start, (size_t)(end - start), "! CuDNN (v", 10);
}

bool log_read(const struct reading *reading, struct text *text, GError **error)
{
    (void)text;
    return reading_refuse(reading, error, "is neither a trace folder nor a saved report");
}
