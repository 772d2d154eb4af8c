/*
 * two_streams STEPS OUTER INNER: inside the range OUTER, runs STEPS convolutions at batch 1, each
 * in the range INNER. Then a second thread runs one at batch 2 on a stream of its own, and OUTER is
 * left open.
 */
#include <cuda_runtime_api.h>
#include <dnntrace.h>
#include <pthread.h>

#include "shapes.h"

static void *work_aside(void *unused)
{
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    cudnnHandle_t handle = handle_new(stream);
    MUST(conv_run_once(handle, 2));
    MUST(cudnnDestroy(handle));
    return unused;
}

int main(int argc, char **argv)
{
    MUST(argc != 4);
    cudnnHandle_t handle = handle_new(NULL);
    dnntrace_range_push(argv[2]);
    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        dnntrace_range_push(argv[3]);
        MUST(conv_run_once(handle, 1));
        dnntrace_range_pop();
    }
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, work_aside, NULL));
    MUST(pthread_join(thread, NULL));
    MUST(cudnnDestroy(handle));
    return 0;
}
