/* An API log, through to the report and the diff. */
#include "verbs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    run_verbs(file_of(SLOT_INPUT, bytes, size), NULL, size);
    return 0;
}
