/* A loader in the manner of cuew: a library whose variables have the names of cuDNN's functions. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

int (*cudnnCreateTensorDescriptor)(void **tensor);
int (*cudnnDestroyTensorDescriptor)(void *tensor);
size_t (*cudnnGetVersion)(void);

int plugin_work(int count)
{
    if (!cudnnGetVersion) {
        void *library = dlopen(getenv("CUDNN_FILE"), RTLD_NOW);
        cudnnCreateTensorDescriptor = dlsym(library, "cudnnCreateTensorDescriptor");
        cudnnDestroyTensorDescriptor = dlsym(library, "cudnnDestroyTensorDescriptor");
        cudnnGetVersion = dlsym(library, "cudnnGetVersion");
    }
    int status = 0;
    for (int i = 0; i < count; i++) {
        void *tensor;
        status |= cudnnCreateTensorDescriptor(&tensor);
        status |= cudnnDestroyTensorDescriptor(tensor);
    }
    return status;
}

size_t plugin_version(void)
{
    return cudnnGetVersion();
}
