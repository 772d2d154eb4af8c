/* Runs the command's own verbs on bytes in memory, so that a fuzzer reaches all that a user does.
 */
#ifndef FUZZ_VERBS_H
#define FUZZ_VERBS_H

#include <stddef.h>
#include <stdint.h>

enum slot {
    SLOT_INPUT,
    SLOT_MEASUREMENTS,
    SLOT_COUNT,
};

/* The path of a file that holds these bytes, until the slot is used again. */
char *file_of(enum slot slot, const uint8_t *bytes, size_t size);

/* Reports in one format, chosen by `variety`, and diffs the input against itself. */
void run_verbs(char *input, char *measurements, size_t variety);

#endif
