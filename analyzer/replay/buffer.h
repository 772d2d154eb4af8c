/* Arrays of numbers on the GPU: seeded random inputs, and outputs to compare. For a child only. */
#ifndef REPLAY_BUFFER_H
#define REPLAY_BUFFER_H

#include "dnn_types.h"

struct buffer {
    void *address;
    size_t count;
    cudnnDataType_t type;
};

/* 0 for any type other than fp16, bf16, fp32 and fp64. */
size_t buffer_element_size(cudnnDataType_t type);
size_t buffer_bytes(const struct buffer *buffer);

struct buffer buffer_of_zeros(cudnnDataType_t type, size_t count);

/* Spread evenly from -scale to scale. The same seed gives the same values. */
struct buffer buffer_of_noise(cudnnDataType_t type, size_t count, double scale, unsigned seed);

/*
 * The norm of the difference over the norm of `expected`: infinite if `actual` is not finite or of
 * another size, and negative if `expected` is all zeros or not finite, and so proves nothing.
 */
double buffer_error(const struct buffer *expected, const struct buffer *actual);

#endif
