#include "replay/cuda.h"

#include <dlfcn.h>
#include <math.h>

#include "replay/child.h"

#define OUT_OF_MEMORY 2
#define ATTRIBUTE_SMS 16
#define ATTRIBUTE_CC_MAJOR 75
#define ATTRIBUTE_CC_MINOR 76

/* By their exported names. A device address is 64 bits wide, and is passed as a pointer is. */
/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(cuInit, unsigned flags)                                                                      \
    X(cuGetErrorName, int error, const char **name)                                                \
    X(cuDeviceGetCount, int *count)                                                                \
    X(cuDeviceGet, int *device, int ordinal)                                                       \
    X(cuDeviceGetName, char *name, int size, int device)                                           \
    X(cuDeviceGetAttribute, int *value, int attribute, int device)                                 \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                                        \
    X(cuCtxSetCurrent, void *context)                                                              \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuStreamCreate, cudaStream_t *stream, unsigned flags)                                        \
    X(cuMemAlloc_v2, void **address, size_t bytes)                                                 \
    X(cuMemsetD8Async, void *address, unsigned char value, size_t bytes, cudaStream_t stream)      \
    X(cuMemcpyHtoD_v2, void *device, const void *host, size_t bytes)                               \
    X(cuMemcpyDtoH_v2, void *host, const void *device, size_t bytes)                               \
    X(cuEventCreate, void **event, unsigned flags)                                                 \
    X(cuEventRecord, void *event, cudaStream_t stream)                                             \
    X(cuEventSynchronize, void *event)                                                             \
    X(cuEventElapsedTime, float *ms, void *start, void *end)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define MEMBER(name, ...) int (*name)(__VA_ARGS__);
static struct {
    FUNCTIONS(MEMBER)
} driver;

static cudaStream_t stream;
static void *started, *stopped;

static void check(int error, const char *function)
{
    const char *name = NULL;
    if (!error)
        return;
    if (driver.cuGetErrorName(error, &name) != 0 || !name)
        name = "an unknown error";
    child_fail(error == OUT_OF_MEMORY ? OUTCOME_NO_MEMORY : OUTCOME_FAILED, "%s: %s", function,
               name);
}

#define CUDA(function, ...) check(driver.function(__VA_ARGS__), #function)

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        child_fail(OUTCOME_FAILED, "the CUDA driver lacks %s", name);
    return function;
}

int cuda_start(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        child_fail(OUTCOME_FAILED, "cannot load the driver, libcuda.so.1");
#define FIND(name, ...) driver.name = find(library, #name);
    FUNCTIONS(FIND)
    int count = 0;
    CUDA(cuInit, 0);
    CUDA(cuDeviceGetCount, &count);
    return count;
}

struct cuda_device cuda_describe(int ordinal)
{
    struct cuda_device described = {0};
    int device, major, minor;
    CUDA(cuDeviceGet, &device, ordinal);
    CUDA(cuDeviceGetName, described.name, sizeof described.name - 1, device);
    CUDA(cuDeviceGetAttribute, &major, ATTRIBUTE_CC_MAJOR, device);
    CUDA(cuDeviceGetAttribute, &minor, ATTRIBUTE_CC_MINOR, device);
    CUDA(cuDeviceGetAttribute, &described.sms, ATTRIBUTE_SMS, device);
    described.cc = major * 10 + minor;
    return described;
}

cudaStream_t cuda_open(int ordinal)
{
    int device;
    void *context;
    CUDA(cuDeviceGet, &device, ordinal);
    CUDA(cuDevicePrimaryCtxRetain, &context, device);
    CUDA(cuCtxSetCurrent, context);
    /* A blocking stream, which keeps its order with the copies on the default one. */
    CUDA(cuStreamCreate, &stream, 0);
    CUDA(cuEventCreate, &started, 0);
    CUDA(cuEventCreate, &stopped, 0);
    return stream;
}

void *cuda_allocate(size_t bytes)
{
    void *address = NULL;
    if (bytes) {
        CUDA(cuMemAlloc_v2, &address, bytes);
        cuda_zero(address, bytes);
    }
    return address;
}

void cuda_zero(void *device, size_t bytes)
{
    CUDA(cuMemsetD8Async, device, 0, bytes, stream);
}

void cuda_upload(void *device, const void *host, size_t bytes)
{
    CUDA(cuMemcpyHtoD_v2, device, host, bytes);
}

void cuda_download(void *host, const void *device, size_t bytes)
{
    CUDA(cuMemcpyDtoH_v2, host, device, bytes);
}

void cuda_wait(void)
{
    check(driver.cuCtxSynchronize(), "cuCtxSynchronize");
}

void cuda_start_clock(void)
{
    CUDA(cuEventRecord, started, stream);
}

int64_t cuda_stop_clock(void)
{
    float ms = 0;
    CUDA(cuEventRecord, stopped, stream);
    CUDA(cuEventSynchronize, stopped);
    CUDA(cuEventElapsedTime, &ms, started, stopped);
    return llround(ms * 1e6);
}
