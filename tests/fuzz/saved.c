/* A saved report and, after a zero byte, measurements for it; through to the report and the diff.
 */
#include <string.h>

#include "verbs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    size_t length = strnlen((const char *)bytes, size);
    char *measurements =
        length < size ? file_of(SLOT_MEASUREMENTS, bytes + length + 1, size - length - 1) : NULL;
    run_verbs(file_of(SLOT_INPUT, bytes, length), measurements, size);
    return 0;
}
