#include "read/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "read/handover.h"

#define BASE_MEMORY ((uint64_t)384 << 20)
#define MEMORY_PER_BYTE 32 /* twice what a trace takes in which no shape occurs twice */
#define BASE_SECONDS 20
#define BYTES_PER_SECOND 200000 /* a hundredth of the usual pace */
#define STATM_DATA_FIELD 5

struct worker {
    pid_t pid;
    FILE *answer; /* null if it could not be started */
    int failure;  /* then errno */
};

static bool in_worker;

G_GNUC_NORETURN static void work(worker_task *task, const void *data, int pipe)
{
    in_worker = true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct run *run = run_new();
    GError *error = NULL;
    bool ok = task(run, data, &error);
    FILE *out = fdopen(pipe, "w");
    if (out)
        handover_send(out, ok ? run : NULL, error);
    _exit(out && fflush(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

struct worker *worker_start(worker_task *task, const void *data)
{
    struct worker *worker = g_new0(struct worker, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        worker->failure = errno;
        return worker;
    }
    worker->pid = fork();
    if (worker->pid == 0)
        work(task, data, ends[1]);
    worker->answer = worker->pid > 0 ? fdopen(ends[0], "r") : NULL;
    worker->failure = errno;
    close(ends[1]);
    if (!worker->answer)
        close(ends[0]);
    return worker;
}

guint worker_wait(const GPtrArray *workers, struct meter *meter)
{
    struct pollfd answers[MOST_WORKERS];
    for (guint i = 0; i < workers->len; i++) {
        const struct worker *worker = workers->pdata[i];
        if (!worker->answer)
            return i;
        answers[i] = (struct pollfd){.fd = fileno(worker->answer), .events = POLLIN};
    }
    for (;; meter_advance(meter, 0)) {
        if (poll(answers, workers->len, METER_INTERVAL_MS) < 0 && errno != EINTR)
            return 0;
        for (guint i = 0; i < workers->len; i++) {
            if (answers[i].revents)
                return i;
        }
    }
}

void worker_cancel(struct worker *worker)
{
    if (worker->pid > 0) {
        kill(worker->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
    }
    if (worker->answer)
        fclose(worker->answer);
    g_free(worker);
}

struct run *worker_finish(struct worker *worker, GError **error)
{
    struct run *run = NULL;
    if (!worker->answer)
        g_set_error(error, READ_ERROR, READ_REFUSED, "cannot start a process to read with: %s",
                    g_strerror(worker->failure));
    else if (!handover_receive(worker->answer, &run, error))
        g_set_error(error, READ_ERROR, READ_DAMAGED,
                    "the reader crashed, hung or ran out of memory");
    worker_cancel(worker);
    return run;
}

/* What counts against RLIMIT_DATA already; 0 if that cannot be told. */
static uint64_t memory_in_use(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        return 0;
    g_auto(GStrv) pages = g_strsplit(text, " ", 0);
    return g_strv_length(pages) > STATM_DATA_FIELD
               ? g_ascii_strtoull(pages[STATM_DATA_FIELD], NULL, 10) * (uint64_t)getpagesize()
               : 0;
}

static void lower_limit(int resource, uint64_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(limit.rlim_cur, most);
        setrlimit(resource, &limit);
    }
}

void worker_confine(uint64_t size)
{
    if (!in_worker)
        return;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    prctl(PR_SET_DUMPABLE, 0);

    uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    uint64_t used = memory_in_use();
    if (used)
        lower_limit(RLIMIT_DATA, used + BASE_MEMORY + MIN(size * MEMORY_PER_BYTE, machine / 2));
    lower_limit(RLIMIT_CPU, BASE_SECONDS + size / BYTES_PER_SECOND);
}
