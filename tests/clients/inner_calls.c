/* One call, for which cuDNN makes several to itself: some of them through the dynamic loader. */
#include "shapes.h"

int main(void)
{
    static char blank[65536];
    struct conv c = conv_new(2), folded = conv_new(2);
    cudnnTensorTransformDescriptor_t t[4];
    for (int i = 0; i < 4; i++)
        MUST(cudnnCreateTensorTransformDescriptor(&t[i]));
    MUST(cudnnSetConvolution2dDescriptor(c.conv, 1, 1, 2, 2, 1, 1, CUDNN_CROSS_CORRELATION,
                                         CUDNN_DATA_FLOAT));
    MUST(cudnnSetTensor4dDescriptor(c.y, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 6, 4, 4));
    printf("%d\n", cudnnGetFoldedConvBackwardDataDescriptors(
                       (cudnnHandle_t)blank, c.w, c.y, c.conv, c.x, CUDNN_TENSOR_NCHW, folded.w,
                       folded.y, folded.conv, folded.x, t[0], t[1], t[2], t[3]));
    return 0;
}
