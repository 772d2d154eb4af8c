/*
 * Sizes LTTng's ring buffers. There is one for each CPU that the machine could have, all in
 * /dev/shm, and if they do not fit LTTng records nothing and says nothing.
 */
#ifndef RECORD_BUFFERS_H
#define RECORD_BUFFERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct buffers {
    uint64_t part_size; /* of a sub-buffer */
    uint64_t parts;     /* for each CPU */
    uint64_t cpus;
    uint64_t room; /* free in /dev/shm */
};

/* The best that fits in `room` on so many CPUs. False if not even the least does. */
bool buffers_fit(struct buffers *buffers, uint64_t room, uint64_t cpus, bool all_calls);

/* The same for this machine, with an error that says what to do. */
bool buffers_plan(struct buffers *buffers, bool all_calls, GError **error);

#endif
