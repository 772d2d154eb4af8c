#include <string.h>

#include "math/handle.h"

enum {
    HEURISTIC_RESULT_SIZE = 96
};

CREATES_HANDLE(cublasLtCreate)
CREATES_HANDLE(cublasLtMatmulDescCreate)
CREATES_HANDLE(cublasLtMatmulPreferenceCreate)
CREATES_HANDLE(cublasLtMatrixLayoutCreate)

int cublasLtMatmulAlgoGetHeuristic(void *handle, void *operation, void *a, void *b, void *c,
                                   void *d, void *preference, int requested, void *results,
                                   int *returned)
{
    (void)handle, (void)operation, (void)a, (void)b, (void)c, (void)d, (void)preference;
    *returned = requested > 0;
    memset(results, 0, *returned * HEURISTIC_RESULT_SIZE);
    return SIM_COUNT_CALL();
}
