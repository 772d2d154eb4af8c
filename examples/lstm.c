/* Trains an LSTM for a few steps. The loss is half the sum of the squared outputs, whose gradient
 * is the output itself, so cuDNN can do all of the work. */
#include <getopt.h>
#include <string.h>

#include "common.h"

struct options {
    int hidden, input, batch, seq, layers, steps;
    cudnnRNNAlgo_t algo;
};

struct model {
    cudnnDropoutDescriptor_t dropout;
    cudnnRNNDescriptor_t rnn;
    cudnnRNNDataDescriptor_t x_desc, y_desc;
    cudnnTensorDescriptor_t state_desc, weights_desc;
    size_t weights_size, workspace_size, reserve_size;
    int *lengths;
    void *x, *dx, *y, *weights, *gradients, *workspace, *reserve;
};

/* In the order of cudnnRNNAlgo_t. */
static const char *const algorithms[] = {"STANDARD", "PERSIST_STATIC", "PERSIST_DYNAMIC",
                                         "PERSIST_STATIC_SMALL_H"};

static _Noreturn void usage(void)
{
    fputs("usage: lstm [--hidden N] [--input N] [--batch N] [--seq N] [--layers N] [--steps N]\n"
          "            [--algo STANDARD|PERSIST_STATIC|PERSIST_DYNAMIC|PERSIST_STATIC_SMALL_H]\n",
          stderr);
    exit(2);
}

static cudnnRNNAlgo_t algorithm_named(const char *name)
{
    for (size_t i = 0; i < sizeof algorithms / sizeof *algorithms; i++) {
        if (strcmp(name, algorithms[i]) == 0)
            return (cudnnRNNAlgo_t)i;
    }
    usage();
}

static struct options parse_options(int argc, char **argv)
{
    struct options options = {
        .hidden = 96, .input = 40, .batch = 8, .seq = 2000, .layers = 2, .steps = 10};
    int *numbers[] = {&options.hidden, &options.input,  &options.batch,
                      &options.seq,    &options.layers, &options.steps};
    static const struct option known[] = {
        {"hidden", required_argument, NULL, 'n'}, {"input", required_argument, NULL, 'n'},
        {"batch", required_argument, NULL, 'n'},  {"seq", required_argument, NULL, 'n'},
        {"layers", required_argument, NULL, 'n'}, {"steps", required_argument, NULL, 'n'},
        {"algo", required_argument, NULL, 'a'},   {0},
    };
    for (int option, index; (option = getopt_long(argc, argv, "", known, &index)) != -1;) {
        if (option == 'n')
            *numbers[index] = positive_number(optarg);
        else if (option == 'a')
            options.algo = algorithm_named(optarg);
        else
            usage();
    }
    if (optind < argc)
        usage();
    return options;
}

static cudnnRNNDataDescriptor_t describe_sequences(const struct options *options, int width,
                                                   const int *lengths)
{
    cudnnRNNDataDescriptor_t data;
    CUDNN(cudnnCreateRNNDataDescriptor(&data));
    CUDNN(cudnnSetRNNDataDescriptor(data, CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED,
                                    options->seq, options->batch, width, lengths, NULL));
    return data;
}

static void create_data(struct model *model, const struct options *options)
{
    size_t lengths_size = options->batch * sizeof(int);
    int *lengths = host_buffer(lengths_size);
    for (int i = 0; i < options->batch; i++)
        lengths[i] = options->seq;
    model->x_desc = describe_sequences(options, options->input, lengths);
    model->y_desc = describe_sequences(options, options->hidden, lengths);
    model->lengths = device_buffer(lengths_size);
    CUDA(cudaMemcpy(model->lengths, lengths, lengths_size, cudaMemcpyHostToDevice));
    free(lengths);

    size_t vectors = (size_t)options->seq * options->batch;
    model->x = random_floats(vectors * options->input);
    model->dx = device_buffer(vectors * options->input * sizeof(float));
    model->y = device_buffer(vectors * options->hidden * sizeof(float));

    int dims[] = {options->layers, options->batch, options->hidden};
    int strides[] = {options->batch * options->hidden, options->hidden, 1};
    CUDNN(cudnnCreateTensorDescriptor(&model->state_desc));
    CUDNN(cudnnSetTensorNdDescriptor(model->state_desc, CUDNN_DATA_FLOAT, 3, dims, strides));
}

static void create_model(struct model *model, cudnnHandle_t cudnn, const struct options *options)
{
    CUDNN(cudnnCreateDropoutDescriptor(&model->dropout));
    CUDNN(cudnnSetDropoutDescriptor(model->dropout, cudnn, 0, NULL, 0, 0));
    CUDNN(cudnnCreateRNNDescriptor(&model->rnn));
    CUDNN(cudnnSetRNNDescriptor_v8(model->rnn, options->algo, CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
                                   CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT,
                                   CUDNN_DATA_FLOAT, CUDNN_DEFAULT_MATH, options->input,
                                   options->hidden, options->hidden, options->layers,
                                   model->dropout, CUDNN_RNN_PADDED_IO_DISABLED));
    if (options->algo == CUDNN_RNN_ALGO_PERSIST_DYNAMIC)
        CUDNN(cudnnBuildRNNDynamic(cudnn, model->rnn, options->batch));
    create_data(model, options);

    CUDNN(cudnnGetRNNWeightSpaceSize(cudnn, model->rnn, &model->weights_size));
    int weight_count = (int)(model->weights_size / sizeof(float));
    model->weights = random_floats(weight_count);
    model->gradients = device_buffer(model->weights_size);
    CUDNN(cudnnCreateTensorDescriptor(&model->weights_desc));
    CUDNN(cudnnSetTensor4dDescriptor(model->weights_desc, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1,
                                     weight_count, 1, 1));

    CUDNN(cudnnGetRNNTempSpaceSizes(cudnn, model->rnn, CUDNN_FWD_MODE_TRAINING, model->x_desc,
                                    &model->workspace_size, &model->reserve_size));
    model->workspace = device_buffer(model->workspace_size);
    model->reserve = device_buffer(model->reserve_size);
}

/* A null initial state means zeros, and a null final state is not saved. */
static void train_step(const struct model *m, cudnnHandle_t cudnn, float learning_rate)
{
    CUDNN(cudnnRNNForward(cudnn, m->rnn, CUDNN_FWD_MODE_TRAINING, m->lengths, m->x_desc, m->x,
                          m->y_desc, m->y, m->state_desc, NULL, NULL, m->state_desc, NULL, NULL,
                          m->weights_size, m->weights, m->workspace_size, m->workspace,
                          m->reserve_size, m->reserve));
    CUDNN(cudnnRNNBackwardData_v8(cudnn, m->rnn, m->lengths, m->y_desc, m->y, m->y, m->x_desc,
                                  m->dx, m->state_desc, NULL, NULL, NULL, m->state_desc, NULL, NULL,
                                  NULL, m->weights_size, m->weights, m->workspace_size,
                                  m->workspace, m->reserve_size, m->reserve));
    CUDA(cudaMemsetAsync(m->gradients, 0, m->weights_size, NULL));
    CUDNN(cudnnRNNBackwardWeights_v8(cudnn, m->rnn, CUDNN_WGRAD_MODE_ADD, m->lengths, m->x_desc,
                                     m->x, m->state_desc, NULL, m->y_desc, m->y, m->weights_size,
                                     m->gradients, m->workspace_size, m->workspace, m->reserve_size,
                                     m->reserve));

    float step = -learning_rate, keep = 1;
    CUDNN(cudnnAddTensor(cudnn, &step, m->weights_desc, m->gradients, &keep, m->weights_desc,
                         m->weights));
}

static void destroy_model(struct model *model)
{
    void *buffers[] = {model->lengths, model->x,         model->dx,        model->y,
                       model->weights, model->gradients, model->workspace, model->reserve};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        CUDA(cudaFree(buffers[i]));
    CUDNN(cudnnDestroyTensorDescriptor(model->weights_desc));
    CUDNN(cudnnDestroyTensorDescriptor(model->state_desc));
    CUDNN(cudnnDestroyRNNDataDescriptor(model->y_desc));
    CUDNN(cudnnDestroyRNNDataDescriptor(model->x_desc));
    CUDNN(cudnnDestroyRNNDescriptor(model->rnn));
    CUDNN(cudnnDestroyDropoutDescriptor(model->dropout));
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    struct cudaDeviceProp device;
    cudnnHandle_t cudnn;
    struct model model;

    CUDA(cudaGetDeviceProperties(&device, 0));
    CUDNN(cudnnCreate(&cudnn));
    create_model(&model, cudnn, &options);
    for (int step = 0; step < options.steps; step++)
        train_step(&model, cudnn, 0.01F / ((float)options.seq * (float)options.batch));
    CUDA(cudaDeviceSynchronize());
    printf("Trained an LSTM for %d steps with %s on %s\n", options.steps, algorithms[options.algo],
           device.name);
    destroy_model(&model);
    CUDNN(cudnnDestroy(cudnn));
    return 0;
}
