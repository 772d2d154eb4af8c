/* Its first call of cuDNN fails. It prints what a program could then learn of the failure. */
#include <cudnn.h>
#include <errno.h>
#include <stdio.h>

#include "scenario.h"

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

SCENARIOS(SCENARIO(setter), SCENARIO(handle))
