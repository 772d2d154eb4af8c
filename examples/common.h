/* What the examples share: error checks, number options and device buffers. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA(call) check_cuda(call, #call)
#define CUDNN(call) check_cudnn(call, #call)

static inline void fail(const char *call, const char *reason)
{
    int name_length = 0;
    while (call[name_length] && call[name_length] != '(')
        name_length++;
    fprintf(stderr, "%.*s failed: %s\n", name_length, call, reason);
    exit(EXIT_FAILURE);
}

static inline void check_cuda(cudaError_t error, const char *call)
{
    if (error != cudaSuccess)
        fail(call, cudaGetErrorString(error));
}

static inline void check_cudnn(cudnnStatus_t status, const char *call)
{
    if (status != CUDNN_STATUS_SUCCESS)
        fail(call, cudnnGetErrorString(status));
}

static inline int positive_number(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > INT_MAX) {
        fprintf(stderr, "%s is not a positive number\n", text);
        exit(2);
    }
    return (int)number;
}

static inline void *host_buffer(size_t bytes)
{
    void *buffer = malloc(bytes);
    if (!buffer)
        fail("malloc", "out of memory");
    return buffer;
}

static inline void *device_buffer(size_t bytes)
{
    void *buffer = NULL;
    if (bytes > 0)
        CUDA(cudaMalloc(&buffer, bytes));
    return buffer;
}

/* Gives `count` floats on the device, spread evenly over -0.1 to 0.1, the same in every run. */
static inline float *random_floats(size_t count)
{
    static unsigned state = 1;
    float *values = host_buffer(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        values[i] = 0.2F * ((float)(state >> 8) / (1 << 24) - 0.5F);
    }
    float *buffer = device_buffer(count * sizeof *values);
    CUDA(cudaMemcpy(buffer, values, count * sizeof *values, cudaMemcpyHostToDevice));
    free(values);
    return buffer;
}

#endif
