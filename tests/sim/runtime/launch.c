/* Kernel launches, which do nothing but add a node to a graph being captured. The __cuda
 * functions are those that nvcc's host code calls, declared in the toolkit's crt/ headers. */
#include "core/device.h"
#include "core/stream.h"
#include "runtime/runtime.h"

static _Thread_local struct {
    dim3 grid, block;
    size_t shared_memory;
    cudaStream_t stream;
} configuration;

void **__cudaRegisterFatBinary(void *binary)
{
    static void *module;
    (void)binary;
    return &module;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_memory,
                                     cudaStream_t stream)
{
    configuration.grid = grid;
    configuration.block = block;
    configuration.shared_memory = shared_memory;
    configuration.stream = stream;
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_memory,
                                       cudaStream_t *stream)
{
    *grid = configuration.grid;
    *block = configuration.block;
    *shared_memory = configuration.shared_memory;
    *stream = configuration.stream;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_memory, cudaStream_t stream)
{
    (void)kernel, (void)grid, (void)block, (void)arguments, (void)shared_memory;
    ENTER();
    return runtime_result(sim_stream_run(stream, 0));
}

#if CUDART_VERSION >= 13000
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_memory, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_memory, stream);
}
#endif

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    (void)kernel;
    ENTER();
    /* Field by field: the struct has grown between minor releases. */
    attributes->sharedSizeBytes = attributes->constSizeBytes = attributes->localSizeBytes = 0;
    attributes->maxThreadsPerBlock = sim_device_attribute(cudaDevAttrMaxThreadsPerBlock);
    attributes->numRegs = 32;
    attributes->ptxVersion = sim_device()->cc_major * 10 + sim_device()->cc_minor;
    attributes->binaryVersion = attributes->ptxVersion;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int block_size,
                                                                   size_t shared_memory,
                                                                   unsigned flags)
{
    (void)kernel, (void)block_size, (void)shared_memory, (void)flags;
    ENTER();
    *blocks = 2;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int block_size, size_t shared_memory)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, block_size,
                                                                  shared_memory, 0);
}
