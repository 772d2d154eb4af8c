/* Runs SHAPES different convolutions, ROUNDS times over, on the simulated device. */
#include "shapes.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return 64;
    cudnnHandle_t handle = handle_new(NULL);
    for (long round = strtol(argv[2], NULL, 10); round > 0; round--) {
        for (long batch = strtol(argv[1], NULL, 10); batch > 0; batch--)
            MUST(conv_run_once(handle, (int)batch));
    }
    MUST(cudnnDestroy(handle));
    return 0;
}
