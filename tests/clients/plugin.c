/* A library that uses cuDNN: from its constructor and destructor too, with AROUND_MAIN. */
#include <cudnn.h>

static int describe(int count, int batch)
{
    int status = 0;
    for (int i = 0; i < count; i++) {
        cudnnTensorDescriptor_t tensor;
        cudnnCreateTensorDescriptor(&tensor);
        status =
            cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, 1, 1, 1);
        cudnnDestroyTensorDescriptor(tensor);
    }
    return status;
}

/* Makes `count` tensor descriptors, and returns the status of a call that has to fail. */
int plugin_work(int count)
{
    return describe(count, -1);
}

/* With optimisation this is a jump, so the return address is in whoever called it. */
size_t plugin_version(void)
{
    return cudnnGetVersion();
}

#ifdef AROUND_MAIN
__attribute__((constructor)) static void before_main(void)
{
    plugin_work(10);
}

__attribute__((destructor)) static void after_main(void)
{
    describe(100, 1); /* a failure this late makes cuDNN 9 use memory that it has freed */
}
#endif
