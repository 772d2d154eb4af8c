/* The runtime API, a thin layer over core/. It calls no driver export, so the driver's counters
 * and injected faults see only the program and the tool under test. */
#ifndef SIM_RUNTIME_H
#define SIM_RUNTIME_H

#include <cuda_runtime_api.h>

#include "core/calls.h"
#include "core/context.h"

/* Keeps a failure for cudaGetLastError. */
cudaError_t runtime_result(int status);
/* Initialises the driver, and if asked makes the primary context current. */
cudaError_t runtime_enter(int fault, const char *function, bool needs_context);

#define ENTER() SIM_TRY(runtime_enter(SIM_COUNT_CALL(), __func__, true))
#define ENTER_WITHOUT_CONTEXT() SIM_TRY(runtime_enter(SIM_COUNT_CALL(), __func__, false))

#endif
