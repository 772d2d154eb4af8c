/* Tensor and filter descriptors, and the layout that strides amount to. */
#ifndef SHIM_TENSOR_H
#define SHIM_TENSOR_H

#include "state/descriptors.h"
#include "trace/call.h"

/* With null strides the layout is unknown. */
void tensor_set(const struct call *call, const void *key, cudnnDataType_t dtype, int rank,
                const int *dims, const int *strides);
void tensor_set_packed(const struct call *call, const void *key, cudnnDataType_t dtype,
                       cudnnTensorFormat_t format, int rank, const int *dims);

/* The layouts that these strides fit, as in tensor_state. */
unsigned tensor_layouts(int rank, const int64_t *dims, const int64_t *strides);

/* The layout of a tensor that fits `layouts`. Where two fit, a related tensor's decide. */
enum trace_layout tensor_layout(unsigned layouts, unsigned related);

struct extent extent_of(const int32_t *values, int count);

/* A shape of which nothing is known. */
struct shape shape_unknown(void);

#endif
