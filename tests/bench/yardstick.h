/*
 * The one-integer event that the shim's costs are compared with. Its names make `dnntrace record`
 * enable it as one of its own, so it gets the same channel, contexts and filter.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER dnntrace
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "yardstick.h"

#if !defined(BENCH_YARDSTICK_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_YARDSTICK_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(dnntrace, yardstick, LTTNG_UST_TP_ARGS(uint32_t, id),
                           LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint32_t, recording, id)))

/* The fields of cudnn:cudnnSetTensorNdDescriptor, for the least that logging it can cost. */
/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(dnntrace, yardstick_setter,
    LTTNG_UST_TP_ARGS(uint32_t, id, const int *, dims, const int *, strides),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer_nowrite(uint32_t, recording, id)
        lttng_ust_field_integer(uintptr_t, tensorDesc, 1)
        lttng_ust_field_integer(int32_t, dataType, 0)
        lttng_ust_field_integer(int32_t, nbDims, 4)
        lttng_ust_field_sequence(int, dimA, dims, uint32_t, 4)
        lttng_ust_field_sequence(int, strideA, strides, uint32_t, 4)
        lttng_ust_field_integer(int32_t, returned, 0)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
