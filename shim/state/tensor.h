/* Tensor and filter descriptors. */
#ifndef SHIM_TENSOR_H
#define SHIM_TENSOR_H

#include "common/layout.h"
#include "state/descriptors.h"
#include "trace/call.h"

/* With null strides the layout is unknown. */
void tensor_set(const struct call *call, const void *key, cudnnDataType_t dtype, int rank,
                const int *dims, const int *strides);
void tensor_set_packed(const struct call *call, const void *key, cudnnDataType_t dtype,
                       cudnnTensorFormat_t format, int rank, const int *dims);

struct extent extent_of(const int32_t *values, int count);

/* A shape of which nothing is known. */
struct shape shape_unknown(void);

#endif
