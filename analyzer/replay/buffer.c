#include "replay/buffer.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "replay/child.h"
#include "replay/cuda.h"

/* Elements that cross the bus at once. A prime, so that repeating them fits no dimension. */
#define CHUNK 262139

/* Differences among values that near fp16's subnormals are rounding, however large in proportion.
 */
#define FP16_FLOOR 1e-3

union chunk {
    double doubles[CHUNK];
    float floats[CHUNK];
    uint16_t halves[CHUNK];
};

size_t buffer_element_size(cudnnDataType_t type)
{
    return type == CUDNN_DATA_DOUBLE                                ? 8
           : type == CUDNN_DATA_FLOAT                               ? 4
           : type == CUDNN_DATA_HALF || type == CUDNN_DATA_BFLOAT16 ? 2
                                                                    : 0;
}

size_t buffer_bytes(const struct buffer *buffer)
{
    return buffer->count * buffer_element_size(buffer->type);
}

/* Truncates, and makes 0 of what is too small for a normal fp16. It need not be too large. */
static uint16_t fp16_of(uint32_t single)
{
    int exponent = (int)(single >> 23 & 0xff) - 127 + 15;
    return exponent <= 0 ? 0 : (single >> 16 & 0x8000) | exponent << 10 | (single >> 13 & 0x3ff);
}

static double value_of_fp16(uint16_t half)
{
    int exponent = half >> 10 & 0x1f, fraction = half & 0x3ff;
    double size = exponent == 0x1f ? INFINITY
                  : exponent == 0  ? ldexp(fraction, -24)
                                   : ldexp(fraction + 0x400, exponent - 25);
    return half & 0x8000 ? -size : size;
}

static void store(union chunk *chunk, size_t index, cudnnDataType_t type, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (type == CUDNN_DATA_DOUBLE)
        chunk->doubles[index] = value;
    else if (type == CUDNN_DATA_FLOAT)
        chunk->floats[index] = value;
    else
        chunk->halves[index] = type == CUDNN_DATA_HALF ? fp16_of(bits) : bits >> 16;
}

static double load(const union chunk *chunk, size_t index, cudnnDataType_t type)
{
    if (type == CUDNN_DATA_DOUBLE)
        return chunk->doubles[index];
    if (type == CUDNN_DATA_FLOAT)
        return chunk->floats[index];
    uint16_t bits = chunk->halves[index];
    if (type == CUDNN_DATA_HALF)
        return value_of_fp16(bits);
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits << 16}, sizeof value);
    return value;
}

struct buffer buffer_of_zeros(cudnnDataType_t type, size_t count)
{
    struct buffer buffer = {NULL, count, type};
    buffer.address = cuda_allocate(buffer_bytes(&buffer));
    return buffer;
}

struct buffer buffer_of_noise(cudnnDataType_t type, size_t count, double scale, unsigned seed)
{
    struct buffer buffer = buffer_of_zeros(type, count);
    size_t size = buffer_element_size(type), chunk = MIN(count, CHUNK);
    static union chunk values;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < chunk; i++)
        store(&values, i, type, (float)(scale * (g_rand_int(random) / 2147483648.0 - 1)));
    for (size_t at = 0; at < count; at += chunk)
        cuda_upload((char *)buffer.address + at * size, &values, MIN(chunk, count - at) * size);
    return buffer;
}

double buffer_error(const struct buffer *expected, const struct buffer *actual)
{
    if (expected->count != actual->count)
        return INFINITY;
    cudnnDataType_t type = expected->type;
    size_t size = buffer_element_size(type);
    static union chunk wanted, found;
    double norm = 0, distance = 0;
    for (size_t at = 0; at < expected->count; at += CHUNK) {
        size_t count = MIN(CHUNK, expected->count - at);
        cuda_download(&wanted, (const char *)expected->address + at * size, count * size);
        cuda_download(&found, (const char *)actual->address + at * size, count * size);
        for (size_t i = 0; i < count; i++) {
            double value = load(&wanted, i, type), difference = load(&found, i, type) - value;
            norm += value * value;
            distance += difference * difference;
        }
        child_alive();
    }
    if (!isfinite(norm) || norm == 0)
        return -1;
    if (type == CUDNN_DATA_HALF)
        norm = MAX(norm, (double)expected->count * FP16_FLOOR * FP16_FLOOR);
    return isfinite(distance) ? sqrt(distance / norm) : INFINITY;
}
