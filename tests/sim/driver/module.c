/* Modules and kernels, for programs that compile their own. Any image loads and has every kernel
 * and variable; a launch only adds a node to a graph being captured. */
#include "core/memory.h"
#include "core/stream.h"
#include "driver/driver.h"

enum {
    VARIABLE_SIZE = 1 << 16
};

/* Programs key their caches by these handles, so each must be distinct. */
static void *new_handle(void)
{
    return sim_object_new(SIM_OPAQUE, sizeof(struct sim_object));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    (void)image;
    ENTER();
    *module = new_handle();
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
    (void)image;
    ENTER();
    *module = new_handle();
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    (void)module, (void)name;
    ENTER();
    *function = new_handle();
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *size, CUmodule module, const char *name)
{
    (void)module, (void)name;
    ENTER();
    void *memory;
    SIM_TRY(sim_memory_allocate(&memory, VARIABLE_SIZE, sim_context_device()));
    if (pointer)
        *pointer = (uintptr_t)memory;
    if (size)
        *size = VARIABLE_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    (void)function;
    ENTER();
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned shared_memory, CUstream stream, void **arguments, void **extra)
{
    (void)function, (void)grid_x, (void)grid_y, (void)grid_z, (void)block_x, (void)block_y;
    (void)block_z, (void)shared_memory, (void)arguments, (void)extra;
    ENTER();
    return sim_stream_run(stream, 0);
}
