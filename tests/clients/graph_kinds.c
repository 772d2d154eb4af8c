/* Runs graphs of several kinds, and an autotuner's sweep, on the simulated device. */
#include "dnnsim.h"
#include "graphs.h"
#include "scenario.h"

#define HALF CUDNN_DATA_HALF

static cudnnHandle_t handle;

static descriptor matrices(int64_t batch, int64_t rows, int64_t columns)
{
    return tensor_with(3, LIST(batch, rows, columns), LIST(rows * columns, columns, 1), HALF, 0);
}

static descriptor pointwise(cudnnPointwiseMode_t mode, descriptor x, descriptor b)
{
    descriptor what = create(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    SET(what, POINTWISE_MODE, POINTWISE_MODE, 1, &mode);
    descriptor operation = create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    SET_PART(operation, OPERATION_POINTWISE_PW_DESCRIPTOR, finalized(what));
    SET_PART(operation, OPERATION_POINTWISE_XDESC, x);
    if (b)
        SET_PART(operation, OPERATION_POINTWISE_BDESC, b);
    return finalized(operation);
}

static descriptor product(int64_t m, int64_t k, int64_t n)
{
    descriptor operation = create(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
    SET_PART(operation, OPERATION_MATMUL_ADESC, matrices(2, m, k));
    SET_PART(operation, OPERATION_MATMUL_BDESC, matrices(2, k, n));
    SET_PART(operation, OPERATION_MATMUL_CDESC, matrices(2, m, n));
    return finalized(operation);
}

static descriptor layer_norm(void)
{
    descriptor operation = create(CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR);
    SET(operation, OPERATION_NORM_FWD_MODE, NORM_MODE, 1,
        (cudnnBackendNormMode_t[]){CUDNN_LAYER_NORM});
    SET_PART(operation, OPERATION_NORM_FWD_XDESC, matrices(4, 16, 256));
    return finalized(operation);
}

static void execute(descriptor plan, int times, uint64_t ns)
{
    for (int i = 0; i < times; i++) {
        dnnsim_next_duration(ns);
        MUST(cudnnBackendExecute(handle, plan,
                                 finalized(create(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR))));
        destroy_parts();
    }
}

#define RUN(...)                                                                                   \
    execute(plan_on(handle, 1, sizeof((descriptor[]){__VA_ARGS__}) / sizeof(descriptor),           \
                    (descriptor[]){__VA_ARGS__}),                                                  \
            1, 1000)

static void kinds(UNUSED char **arguments)
{
    handle = handle_new(NULL);
    MUST(conv_run_once(handle, 2));
    RUN(convolution(2));
    RUN(convolution(3),
        pointwise(CUDNN_POINTWISE_ADD, matrices(1, 1, 1), image(LIST(1, 6, 1, 1), HALF, 0)),
        pointwise(CUDNN_POINTWISE_RELU_FWD, matrices(1, 1, 1), NULL));
    RUN(product(32, 64, 16), pointwise(CUDNN_POINTWISE_GELU_FWD, matrices(2, 32, 16), NULL));
    RUN(product(128, 64, 128), pointwise(CUDNN_POINTWISE_EXP, matrices(2, 128, 128), NULL),
        product(128, 128, 64));
    RUN(layer_norm());
}

/* WINNER: engines 1 to 3 are each tried twice, slowly; then the winner does the work. */
static void autotune(char **arguments)
{
    handle = handle_new(NULL);
    descriptor plans[3];
    for (int i = 0; i < 3; i++)
        plans[i] = plan_on(handle, i + 1, 1, (descriptor[]){convolution(2)});
    for (int i = 0; i < 3; i++)
        execute(plans[i], 2, 900000);
    for (int step = 0; step < 5; step++) {
        execute(plans[strtol(arguments[0], NULL, 10) - 1], 1, 8000);
        MUST(conv_run_once(handle, 9));
    }
}

SCENARIOS(SCENARIO(kinds), SCENARIO(autotune))
