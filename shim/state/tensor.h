/* Tensor and filter descriptors. */
#ifndef SHIM_TENSOR_H
#define SHIM_TENSOR_H

#include "base/descriptors.h"
#include "call/call.h"
#include "common/layout.h"

/* With null strides the layout is unknown. */
void tensor_set(const struct call *call, const void *key, cudnnDataType_t dtype, int rank,
                const int *dims, const int *strides);
void tensor_set_packed(const struct call *call, const void *key, cudnnDataType_t dtype,
                       cudnnTensorFormat_t format, int rank, const int *dims);

/* The FITS() bits of its layouts; sizes of 1 can make two fit. */
unsigned tensor_layouts(const struct tensor_state *tensor);

static inline void extent_set_dims(struct extent *extent, const struct tensor_state *tensor)
{
    extent->count = tensor->rank;
    for (int i = 0; i < tensor->rank; i++)
        extent->at[i] = tensor->axes[i].size;
}

static inline void extent_set(struct extent *extent, const int32_t *values, int count)
{
    extent->count = (uint32_t)count;
    for (int i = 0; i < count; i++)
        extent->at[i] = values[i];
}

/* Makes it a shape of which nothing is known. Zeroing every extent would be slow. */
static inline void shape_clear(struct shape *shape)
{
    shape->dtype = shape->compute = shape->math_type = shape->groups = VALUE_UNKNOWN;
    shape->layout = LAYOUT_UNKNOWN;
    shape->flipped = false;
    shape->x.count = shape->w.count = shape->y.count = 0;
    shape->pad.count = shape->pad_after.count = shape->stride.count = shape->dilation.count = 0;
}

#endif
