/*
 * The shared memory on which LTTng-UST 2.13 sleeps while there is no session daemon. Its first word
 * says whether there is one. Each user has a file, and all look at root's as well.
 */
#ifndef COMMON_WAIT_FILE_H
#define COMMON_WAIT_FILE_H

#include <stdio.h>
#include <sys/types.h>

#define WAIT_FILE_OF_ROOTS_DAEMON "/lttng-ust-wait-8"
#define WAIT_FILE_SIZE 32

/* For shm_open. */
static inline const char *wait_file_of_user(char name[WAIT_FILE_SIZE], uid_t user)
{
    snprintf(name, WAIT_FILE_SIZE, WAIT_FILE_OF_ROOTS_DAEMON "-%u", (unsigned)user);
    return name;
}

#endif
