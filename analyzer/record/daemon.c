#include "record/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <lttng/lttng.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/wait_file.h"
#include "install/install.h"

#define ROOT_LOCK "/var/run/dnntrace.lock" /* holds the pid of a daemon that dnntrace started */
#define ROOT_FOLDER "/var/run/lttng"
#define ROOT_PID_FILE ROOT_FOLDER "/lttng-sessiond.pid"
#define NO_GROUP "dnntrace has no group"
#define START_SECONDS 30
#define STOP_MS 5000

bool process_is_running(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid);
    g_autofree char *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return kill(pid, 0) == 0;
    const char *name_end = strrchr(status, ')');
    return name_end && !g_str_has_prefix(name_end, ") Z");
}

/* In a session of its own, so that no signal meant for the job ends it before the trace is whole.
 */
G_GNUC_NORETURN static void become_daemon(const char *program, const char *folder, const char *log)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    int file = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    unsetenv("LD_PRELOAD");
    /* It gives its files to this group, and in a user namespace `tracing` may have no number. */
    const struct group *group = getgrgid(getegid());
    /* Loading sessions from the empty folder keeps it from starting any saved ones. */
    execl(program, "lttng-sessiond", "--no-kernel", "--sig-parent", "--load", folder, "--group",
          group ? group->gr_name : NO_GROUP, NULL);
    perror(program);
    _exit(EXIT_FAILURE);
}

static void explain_failure(const char *log, bool timed_out, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(log, &text, NULL, NULL) || !*g_strstrip(text)) {
        g_free(text);
        text = g_strdup(timed_out ? "it did not answer" : "it gave no reason");
    }
    g_set_error(error, SETUP_ERROR, 0, "cannot start lttng-sessiond: %.400s",
                g_strdelimit(text, "\n", ' '));
}

static bool start(struct daemon *daemon, const char *folder, GError **error)
{
    g_autofree char *program = install_find_daemon(error);
    g_autofree char *log = g_build_filename(folder, "daemon.log", NULL);
    if (!program)
        return false;
    sigset_t news;
    sigemptyset(&news);
    sigaddset(&news, SIGUSR1); /* ready */
    sigaddset(&news, SIGCHLD); /* failed */
    sigprocmask(SIG_BLOCK, &news, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* of its helpers: a container may have no other */
    pid_t pid = fork();
    if (pid == 0)
        become_daemon(program, folder, log);
    if (pid < 0) {
        g_set_error(error, SETUP_ERROR, 0, "cannot start lttng-sessiond: %s", g_strerror(errno));
        return false;
    }
    daemon->pid = pid;
    int heard = sigtimedwait(&news, NULL, &(struct timespec){.tv_sec = START_SECONDS});
    if (heard != SIGUSR1)
        explain_failure(log, heard < 0, error);
    return heard == SIGUSR1;
}

/* Told that there is no daemon, programs sleep until the next one starts, and do not poll. */
static void clear_wait_file(void)
{
    char name[WAIT_FILE_SIZE];
    int file = shm_open(getuid() ? wait_file_of_user(name, getuid()) : WAIT_FILE_OF_ROOTS_DAEMON,
                        O_WRONLY, 0);
    if (file < 0)
        return;
    if (pwrite(file, &(int32_t){0}, sizeof(int32_t), 0) < 0)
        g_debug("programs will look for the next daemon every five seconds");
    close(file);
}

/*
 * Asked to end, the daemon would idle for half a second over the session that was just destroyed.
 * It has no other, so it is killed, with its helpers, which are in its process group.
 */
static void stop(pid_t pid)
{
    killpg(pid, SIGKILL);
    for (int waited = 0; waited < STOP_MS; waited++) {
        pid_t reaped = waitpid(-pid, NULL, WNOHANG);
        if (reaped < 0 && !process_is_running(pid))
            break;
        if (reaped <= 0)
            g_usleep(1000);
    }
}

static pid_t read_pid(const char *path)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? (pid_t)strtol(text, NULL, 10) : 0;
}

static bool open_shared(struct daemon *daemon, const char *folder, GError **error)
{
    daemon->lock_file = open(ROOT_LOCK, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (daemon->lock_file < 0 || flock(daemon->lock_file, LOCK_EX) != 0) {
        g_set_error(error, SETUP_ERROR, 0,
                    "cannot use %s: %s; root needs a writable /var/run, other users do not",
                    ROOT_LOCK, g_strerror(errno));
        return false;
    }
    if (lttng_session_daemon_alive() == 1)
        return true;
    if (!start(daemon, folder, error))
        return false;
    if (ftruncate(daemon->lock_file, 0) == 0)
        dprintf(daemon->lock_file, "%d\n", (int)daemon->pid);
    return true;
}

bool daemon_open(struct daemon *daemon, const char *private_folder, GError **error)
{
    *daemon = (struct daemon){.lock_file = -1};
    setenv("LTTNG_HOME", private_folder, true);
    if (getuid() == 0)
        return open_shared(daemon, private_folder, error);
    /* A member of the group `tracing` would be sent to root's daemon first. */
    lttng_set_tracing_group(NO_GROUP);
    return start(daemon, private_folder, error);
}

void daemon_share(const struct daemon *daemon)
{
    if (daemon->lock_file >= 0)
        flock(daemon->lock_file, LOCK_UN);
}

static void close_shared(const struct daemon *daemon)
{
    flock(daemon->lock_file, LOCK_EX);
    struct lttng_session *sessions = NULL;
    int count = lttng_list_sessions(&sessions);
    free(sessions);
    pid_t ours = read_pid(ROOT_LOCK);
    bool is_current = ours > 0 && ours == read_pid(ROOT_PID_FILE);
    if (is_current && count == 0) {
        /* Its threads take a moment to die, and the next daemon must not meet them. */
        unlink(ROOT_PID_FILE);
        unlink(ROOT_FOLDER "/client-lttng-sessiond");
        unlink(ROOT_FOLDER "/lttng-sessiond.lck");
        clear_wait_file();
        stop(ours);
        if (ftruncate(daemon->lock_file, 0) != 0)
            g_debug("a stale pid stays in " ROOT_LOCK ", where it matches no daemon");
    } else if (daemon->pid && (count < 0 || !process_is_running(daemon->pid))) {
        stop(daemon->pid);
    }
    close(daemon->lock_file);
}

void daemon_close(struct daemon *daemon)
{
    if (daemon->lock_file >= 0) {
        close_shared(daemon);
    } else if (daemon->pid) {
        stop(daemon->pid);
        clear_wait_file();
    }
    *daemon = (struct daemon){.lock_file = -1};
}
