#include "driver/entry_points.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "driver/driver.h"

/* Their _v2 forms, new in CUDA 13, take a context and have no behaviour here. */
static bool prefers_plain_name(const char *name)
{
    return strcmp(name, "cuCtxGetDevice") == 0 || strcmp(name, "cuCtxSynchronize") == 0;
}

void *sim_driver_entry_point(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *function = NULL;
    if (!prefers_plain_name(name)) {
        char versioned[128];
        snprintf(versioned, sizeof versioned, "%s_v2", name);
        function = dlsym(driver, versioned);
    }
    if (!function)
        function = dlsym(driver, name);
    dlclose(driver);
    return function;
}

#if CUDA_VERSION >= 12000
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *result)
{
    (void)version, (void)flags;
    ENTER_UNINITIALISED();
    *function = sim_driver_entry_point(name);
    if (result)
        *result = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}
#endif

/* The way into the private interface. A statically linked runtime asks for it, and gives up. */
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    (void)id;
    ENTER_UNINITIALISED();
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}
