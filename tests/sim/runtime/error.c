/* The way into every runtime call, and the thread's last error. */
#include "core/errors.h"
#include "runtime/runtime.h"

static _Thread_local cudaError_t last_error;

cudaError_t runtime_result(int status)
{
    if (status != cudaSuccess && status != cudaErrorNotReady)
        last_error = status;
    return status;
}

cudaError_t runtime_enter(int fault, const char *function, bool needs_context)
{
    if (fault)
        return runtime_result(fault);
    sim_driver_check(function);
    return runtime_result(needs_context ? sim_context_ensure() : sim_driver_init());
}

cudaError_t cudaGetLastError(void)
{
    SIM_TRY(SIM_COUNT_CALL());
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    SIM_TRY(SIM_COUNT_CALL());
    return last_error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    SIM_COUNT_CALL();
    return sim_error(error)->runtime_name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    SIM_COUNT_CALL();
    return sim_error(error)->text;
}
