/* First calls of cuDNN: ones that fail, with what can be learned of that, and ones that race. */
#include <cudnn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "scenario.h"
#include "shapes.h"

static void tell(cudnnStatus_t status, char **arguments)
{
    printf("status %d, errno %d\n", status, errno);
#if CUDNN_MAJOR >= 9
    char reason[512] = "";
    if (arguments[0])
        cudnnGetLastErrorString(reason, sizeof reason);
    puts(reason);
#else
    (void)arguments;
#endif
}

/* [why] */
static void setter(char **arguments)
{
    tell(cudnnSetTensor4dDescriptor(NULL, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1),
         arguments);
}

/* [why] */
static void handle(char **arguments)
{
    cudnnHandle_t made;
    tell(cudnnCreate(&made), arguments);
}

static void *create_soon(void *turn)
{
    cudnnTensorDescriptor_t tensor;
    usleep((useconds_t)(intptr_t)turn * 1000);
    MUST(cudnnCreateTensorDescriptor(&tensor));
    return NULL;
}

/* Some threads come while the first is still loading cuDNN's sub-libraries. */
static void crowd(UNUSED char **arguments)
{
    pthread_t threads[64];
    for (intptr_t i = 0; i < 64; i++)
        MUST(pthread_create(&threads[i], NULL, create_soon, (void *)i));
    for (int i = 0; i < 64; i++)
        MUST(pthread_join(threads[i], NULL));
}

SCENARIOS(SCENARIO(setter), SCENARIO(handle), SCENARIO(crowd))
