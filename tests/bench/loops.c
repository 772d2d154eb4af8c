/*
 * Runs the named loops in turns, and prints each one's name and its least nanoseconds per call.
 * `cycles` instead prints the resident anonymous KiB after a tenth of CALLS and after all of them.
 *
 *     loops THREADS CALLS LOOP...
 *
 * With THREADS at 0 the main thread's CPU time counts. Otherwise it is the elapsed time until all
 * threads have finished, so that a round in which they did not run together cannot be the least.
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "shapes.h"

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "yardstick.h"

#define ROUNDS 40
#define MOST_THREADS 2
#define MOST_ALIVE 4096
#define REST_US 2000 /* for LTTng's consumer, since a dropped event is a cheap one */

static int threads, calls, loop_count;
static char **loop_names;
static _Atomic int arrivals;
static __thread struct conv shapes;

static uint32_t recording_id(void)
{
    const char *text = getenv("DNNTRACE_RECORDING");
    MUST(!text);
    return strtoul(text, NULL, 10);
}

static void event(void)
{
    MUST(!lttng_ust_tracepoint_enabled(dnntrace, yardstick));
    uint32_t recording = recording_id();
    for (int i = 0; i < calls; i++)
        lttng_ust_tracepoint(dnntrace, yardstick, recording);
}

static void query(void)
{
    size_t size;
    for (int i = 0; i < calls; i++)
        MUST(cudnnGetTensorSizeInBytes(shapes.x, &size));
}

static void setter(void)
{
    static const int dims[] = {2, 4, 8, 8}, strides[] = {256, 64, 8, 1};
    for (int i = 0; i < calls; i++)
        MUST(cudnnSetTensorNdDescriptor(shapes.x, CUDNN_DATA_FLOAT, 4, dims, strides));
}

#ifdef PROVIDER_PATH
#include "operations.h"
#endif

static const struct loop {
    const char *name;
    void (*run)(void);
} loops[] = {
    {"event", event},
    {"query", query},
    {"setter", setter},
#ifdef PROVIDER_PATH
    {"convolution", convolutions},
    {"plan", plans},
    {"floor", bare_events},
#endif
};
#define LOOP_KINDS (int)(sizeof loops / sizeof *loops)

static bool is_wanted(const struct loop *loop)
{
    for (int i = 0; i < loop_count; i++) {
        if (strcmp(loop_names[i], loop->name) == 0)
            return true;
    }
    return false;
}

/* Spins until every thread is here, since waking one takes as long as many calls. */
static double meet_and_read_clock(void)
{
    if (threads > 1) {
        int everyone = (arrivals++ / threads + 1) * threads;
        while (arrivals < everyone)
            __builtin_ia32_pause();
    }
    struct timespec now;
    clock_gettime(threads ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

/* The longer view counts: a thread that left the meeting late has seen only part of the round. */
static double time_round(const struct loop *loop, intptr_t thread)
{
    static _Atomic double seen[MOST_THREADS];
    double before = meet_and_read_clock();
    loop->run();
    seen[thread] = (meet_and_read_clock() - before) / calls;
    meet_and_read_clock();
    return seen[0] > seen[1] ? seen[0] : seen[1];
}

/* Left alone, the scheduler may wake both threads on one CPU, where they take turns. */
static void keep_to_own_cpu(intptr_t thread)
{
    cpu_set_t cpus;
    MUST(sched_getaffinity(0, sizeof cpus, &cpus));
    for (int cpu = 0, place = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &cpus) && place++ != thread)
            CPU_CLR(cpu, &cpus);
    }
    MUST(sched_setaffinity(0, sizeof cpus, &cpus));
}

static void *measure(void *number)
{
    intptr_t thread = (intptr_t)number;
    double least[LOOP_KINDS] = {0};
    shapes = conv_new(2);
    if (threads)
        keep_to_own_cpu(thread);
#ifdef PROVIDER_PATH
    open_device();
#endif
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LOOP_KINDS; i++) {
            if (!is_wanted(&loops[i]))
                continue;
            usleep(REST_US);
            double each = time_round(&loops[i], thread);
            if (round == 0 || each < least[i])
                least[i] = each;
        }
    }
    for (int i = 0; i < LOOP_KINDS; i++) {
        if (thread == 0 && is_wanted(&loops[i]))
            printf("%s %.2f\n", loops[i].name, least[i]);
    }
    return NULL;
}

/* Pages of files are left out, since the kernel takes them back as it pleases. */
static void print_resident(const char *name)
{
    static const char label[] = "RssAnon:";
    char line[256];
    FILE *file = fopen("/proc/self/status", "r");
    MUST(!file);
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0)
            printf("%s %ld\n", name, strtol(line + strlen(label), NULL, 10));
    }
    fclose(file);
}

/* Many are alive at once and die out of order, so that addresses vary as in a real program. */
static void cycles(void)
{
    static cudnnTensorDescriptor_t alive[MOST_ALIVE];
    unsigned seed = 1;
    for (int i = 0; i < calls; i++) {
        cudnnTensorDescriptor_t *one_of = &alive[rand_r(&seed) % MOST_ALIVE];
        if (*one_of)
            MUST(cudnnDestroyTensorDescriptor(*one_of));
        MUST(cudnnCreateTensorDescriptor(one_of));
        MUST(cudnnSetTensor4dDescriptor(*one_of, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT,
                                        1 + i % 100000, 4, 8, 8));
        if (i == calls / 10)
            print_resident("early");
    }
    print_resident("late");
}

int main(int argc, char **argv)
{
    MUST(argc < 4);
    threads = (int)strtol(argv[1], NULL, 10);
    calls = (int)strtol(argv[2], NULL, 10);
    loop_names = argv + 3;
    loop_count = argc - 3;
    MUST(threads > MOST_THREADS);
    if (strcmp(loop_names[0], "cycles") == 0) {
        cycles();
        return 0;
    }
    pthread_t other = 0;
    if (threads > 1)
        MUST(pthread_create(&other, NULL, measure, (void *)1));
    measure(NULL);
    if (threads > 1)
        MUST(pthread_join(other, NULL));
    return 0;
}
