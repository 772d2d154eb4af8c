/*
 * The LTTng session daemon of a recording. An ordinary user gets a private one. Root cannot, since
 * LTTng 2.13 gives root's daemon a fixed place: so root shares that one, starts it if there is
 * none, and stops it only if dnntrace started it and no session is left in it.
 */
#ifndef RECORD_DAEMON_H
#define RECORD_DAEMON_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct daemon {
    pid_t pid;     /* if this recording started it */
    int lock_file; /* root's; otherwise -1 */
};

/* Points liblttng-ctl at a running daemon. For root it keeps others out until daemon_share(). */
bool daemon_open(struct daemon *daemon, const char *private_folder, GError **error);

/* Called once the session exists, which from then on keeps root's daemon from being stopped. */
void daemon_share(const struct daemon *daemon);

void daemon_close(struct daemon *daemon);

/* Whether the process exists, and is not just waiting to be reaped. */
bool process_is_running(pid_t pid);

#endif
