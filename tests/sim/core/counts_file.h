/* DNNSIM_COUNTS: a text file per process with the count of each cuDNN function. It is a shared
 * mapping, so it is up to date however the process ends. */
#ifndef SIM_COUNTS_FILE_H
#define SIM_COUNTS_FILE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    SIM_NAME_SIZE = 80
};

bool sim_counts_file_wanted(void);

/* Rewrites one of the file's `line_count` lines. The caller holds the lock. */
void sim_counts_file_write(int line, int line_count, const char *function, uint64_t count);

/* Lets go of the parent's file in a forked child. */
void sim_counts_file_forget(void);

#endif
