/* What all of the cuDNN double shares: the way into a call, refusals, descriptors' life cycle and
 * the library handle. Exports never call one another, so every count is the program's. */
#ifndef SIM_CUDNN_HANDLE_H
#define SIM_CUDNN_HANDLE_H

#include <cudnn.h>

#include "core/calls.h"
#include "core/context.h"
#include "core/object.h"

/* The size of any buffer whose size does not matter. */
enum {
    DEFAULT_BYTES = 4096
};

struct cudnnContext {
    struct sim_object object;
    cudaStream_t stream;
};

/* Counts the call, and applies an injected fault or the script's rules for the function. */
#define ENTER() SIM_TRY(enter(SIM_COUNT_CALL(), __func__))
cudnnStatus_t enter(int fault, const char *function);

/* Keeps the reason for cudnnGetLastErrorString, and gives `status`. */
cudnnStatus_t refuse(cudnnStatus_t status, const char *reason);

#define REFUSE_UNLESS(condition, status)                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            refuse(status, #condition);                                                            \
            return status;                                                                         \
        }                                                                                          \
    } while (0)
#define REQUIRE(condition) REFUSE_UNLESS(condition, CUDNN_STATUS_BAD_PARAM)
#define SUPPORT(condition) REFUSE_UNLESS(condition, CUDNN_STATUS_NOT_SUPPORTED)
#define REQUIRE_LIVE(handle, type) REQUIRE((handle) && sim_object_as(handle, type))

#define CREATE(result, type, size)                                                                 \
    ((result) ? (*(result) = sim_object_new(type, size), CUDNN_STATUS_SUCCESS)                     \
              : CUDNN_STATUS_BAD_PARAM)
/* A null descriptor is no error, as in cuDNN. */
cudnnStatus_t destroy(void *descriptor, enum sim_type type);

/* Stores an optional output. */
#define GIVE(output, value) ((output) ? (void)(*(output) = (value)) : (void)0)

/* Takes a name without CUDNN_STATUS_. Gives -1 for one that it does not know. */
int status_from_name(const char *name);

#endif
