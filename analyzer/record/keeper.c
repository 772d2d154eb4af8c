#include "record/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "install/install.h"
#include "janitor/janitor.h"
#include "record/daemon.h"

/* For each of starting and finishing. liblttng-ctl waits for ever on a daemon that hangs. */
#define PATIENCE_SECONDS 60
#define WATCH_PERIOD_US 100000

/* `record` sends the command's pid, and then this; the keeper answers with an error text or "". */
#define FINISH 0

static struct daemon lttng_daemon;

/* Ending a private daemon makes the call that is stuck on it fail, and the clean-up goes on. */
static void lose_patience(int signal_number)
{
    (void)signal_number;
    static volatile sig_atomic_t times;
    if (times++ || !lttng_daemon.pid || lttng_daemon.lock_file >= 0)
        _exit(EXIT_FAILURE);
    kill(-lttng_daemon.pid, SIGKILL);
    alarm(PATIENCE_SECONDS);
}

/* Whoever reads the program's output must see its end, so the keeper holds no file of the user's.
 */
static void detach(int socket)
{
    setsid();
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        sigaddset(&blocked, ignored[i]);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGALRM, lose_patience);

    g_autoptr(GDir) files = g_dir_open("/proc/self/fd", 0, NULL);
    int null = open("/dev/null", O_RDWR);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *link = g_strconcat("/proc/self/fd/", name, NULL);
        int file = (int)strtol(name, NULL, 10);
        if (file != socket && file != null && !g_file_test(link, G_FILE_TEST_IS_DIR))
            dup2(null, file);
    }
}

static void answer(int socket, const GError *error)
{
    const char *text = error ? error->message : "";
    send(socket, text, strlen(text) + 1, MSG_NOSIGNAL);
}

/* Returns whether `record` is still there. */
static bool wait_for_end(int socket)
{
    pid_t command = 0, message;
    while (recv(socket, &message, sizeof message, 0) == sizeof message) {
        if (message == FINISH)
            return true;
        command = message;
    }
    while (command && process_is_running(command))
        g_usleep(WATCH_PERIOD_US);
    return false;
}

G_GNUC_NORETURN static void keep(int socket, const char *private_folder,
                                 const struct session_plan *plan, const struct trace_folder *folder)
{
    detach(socket);
    GError *error = NULL;
    alarm(PATIENCE_SECONDS);
    if (daemon_open(&lttng_daemon, private_folder, &error) && session_start(plan, &error)) {
        daemon_share(&lttng_daemon);
        alarm(0);
        answer(socket, NULL);
        bool has_record = wait_for_end(socket);
        alarm(PATIENCE_SECONDS);
        bool whole = session_finish(plan, &error);
        if (whole && folder)
            trace_folder_drop_bystanders(folder);
        if (whole && folder && !has_record)
            trace_folder_finish(folder, g_ptr_array_new());
        if (plan->is_trial && !has_record)
            remove_tree(plan->path);
    }
    daemon_close(&lttng_daemon);
    remove_tree(private_folder);
    answer(socket, error);
    _exit(EXIT_SUCCESS);
}

static bool hear(const struct keeper *keeper, GError **error)
{
    char text[1024] = "";
    ssize_t length;
    do
        length = recv(keeper->socket, text, sizeof text - 1, 0);
    while (length < 0 && errno == EINTR);
    if (length <= 0)
        g_set_error(error, SETUP_ERROR, 0, "LTTng's session daemon stopped answering");
    else if (*text)
        g_set_error(error, SETUP_ERROR, 0, "%s", text);
    return length > 0 && !*text;
}

static void let_go(struct keeper *keeper)
{
    close(keeper->socket);
    if (keeper->pid > 0)
        waitpid(keeper->pid, NULL, 0);
    remove_tree(keeper->private_folder);
    g_clear_pointer(&keeper->private_folder, g_free);
}

bool keeper_start(struct keeper *keeper, const struct session_plan *plan,
                  const struct trace_folder *folder, GError **error)
{
    *keeper = (struct keeper){-1, -1, folder_make_private(error)};
    if (!keeper->private_folder)
        return false;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        keeper->socket = ends[0];
        keeper->pid = fork();
        if (keeper->pid == 0)
            keep(ends[1], keeper->private_folder, plan, folder);
        close(ends[1]);
    }
    if (keeper->pid < 0)
        g_set_error(error, SETUP_ERROR, 0, "cannot start a process: %s", g_strerror(errno));
    else if (hear(keeper, error))
        return true;
    let_go(keeper);
    return false;
}

void keeper_watch(const struct keeper *keeper, pid_t command)
{
    send(keeper->socket, &command, sizeof command, MSG_NOSIGNAL);
}

bool keeper_finish(struct keeper *keeper, GError **error)
{
    keeper_watch(keeper, FINISH);
    bool ok = hear(keeper, error);
    let_go(keeper);
    return ok;
}
