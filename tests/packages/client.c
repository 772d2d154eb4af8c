/*
 * Calls a real cuDNN, which needs no GPU for descriptors. Each argument is a step: "cudnn" asks for
 * one convolution, "numa" opens libnuma and prints where it and its node mask are, and "maps"
 * prints the files that the process has mapped.
 */
#include <cudnn.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void convolve(void)
{
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t conv;
    float one = 1;
    if (cudnnCreateTensorDescriptor(&x) || cudnnCreateTensorDescriptor(&y) ||
        cudnnCreateFilterDescriptor(&w) || cudnnCreateConvolutionDescriptor(&conv) ||
        cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 3, 17, 19) ||
        cudnnSetTensor4dDescriptor(y, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 5, 17, 19) ||
        cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 5, 3, 3, 3) ||
        cudnnSetConvolution2dDescriptor(conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT))
        exit(EXIT_FAILURE);
    /* Fails for want of a handle, and is recorded all the same. */
    cudnnConvolutionForward(NULL, &one, x, NULL, w, NULL, conv, CUDNN_CONVOLUTION_FWD_ALGO_GEMM,
                            NULL, 0, &one, y, NULL);
}

static void open_numa(void)
{
    void *library = dlopen("libnuma.so.1", RTLD_NOW | RTLD_GLOBAL);
    void **nodes = library ? dlsym(library, "numa_all_nodes_ptr") : NULL;
    Dl_info place;
    if (nodes && dladdr(nodes, &place))
        printf("numa\t%s\t%p\n", place.dli_fname, *nodes);
    else
        puts("numa\tnone");
}

static void print_maps(void)
{
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps))
        if (strchr(line, '/'))
            printf("map\t%s", strchr(line, '/'));
    if (maps)
        fclose(maps);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "cudnn") == 0)
            convolve();
        else if (strcmp(argv[i], "numa") == 0)
            open_numa();
        else
            print_maps();
    }
    return 0;
}
