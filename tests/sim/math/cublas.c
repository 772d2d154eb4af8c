#include <cuda.h>

#include "math/handle.h"

CREATES_HANDLE(cublasCreate_v2)

int cublasGetMathMode(void *handle, int *mode)
{
    (void)handle;
    *mode = 0;
    return SIM_COUNT_CALL();
}

int cublasGetPointerMode_v2(void *handle, int *mode)
{
    (void)handle;
    *mode = 0;
    return SIM_COUNT_CALL();
}

int cublasGetVersion_v2(void *handle, int *version)
{
    (void)handle;
    *version = CUDA_VERSION * 10;
    return SIM_COUNT_CALL();
}
