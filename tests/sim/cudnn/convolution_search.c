/* The legacy API's ways to choose a convolution algorithm: Find, Get and workspace sizes. */
#include <string.h>

#include "cudnn/convolution.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The three passes' result structs differ only in the enum type of their first member. */
typedef cudnnConvolutionFwdAlgoPerf_t result_t;
_Static_assert(sizeof(result_t) == sizeof(cudnnConvolutionBwdDataAlgoPerf_t), "same layout");
_Static_assert(sizeof(result_t) == sizeof(cudnnConvolutionBwdFilterAlgoPerf_t), "same layout");

struct query {
    enum pass pass;
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t x;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t descriptor;
    cudnnTensorDescriptor_t y;
};

enum method {
    BY_HEURISTIC,
    BY_TIMING
};

struct candidate {
    result_t result;
    int scripted_place;
    uint64_t ns;
};

static cudnnStatus_t read_query(struct convolution *convolution, const struct query *query)
{
    return convolution_from_descriptors(convolution, query->pass, query->handle, query->x, query->w,
                                        query->descriptor, query->y);
}

/* Gives the index of `name` in a list with commas, and a larger number if it is not there. */
static int place_in(const char *list, const char *name)
{
    for (int place = 0; list && *list; place++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return place;
        list += length + (list[length] == ',');
    }
    return MAX_ALGORITHMS;
}

static struct candidate try_algorithm(struct convolution convolution,
                                      const struct algorithm *algorithm, enum method method,
                                      size_t workspace_limit)
{
    struct candidate candidate = {.result = {.algo = algorithm->value, .time = -1}};
    result_t *result = &candidate.result;
    struct operation operation;

    /* Algorithm 1 of each pass stands for those that use tensor cores on 16-bit data. */
    bool uses_tensor_cores = algorithm->value == 1 && type_size(convolution.x.type) == 2;
    result->mathType = uses_tensor_cores ? CUDNN_TENSOR_OP_MATH : CUDNN_DEFAULT_MATH;
    result->determinism = CUDNN_DETERMINISTIC;
    convolution.math = result->mathType;
    result->status =
        convolution_prepare(&operation, NULL, &convolution, algorithm->value, &result->memory);
    if (result->status)
        return candidate;

    struct effects effects = operation_preview(&operation);
    candidate.scripted_place = place_in(effects.order, algorithm->name);
    if (result->memory > workspace_limit)
        result->status = CUDNN_STATUS_ALLOC_FAILED;
    else if (method == BY_TIMING)
        result->status = effects.status;
    if (method == BY_TIMING && !result->status) {
        candidate.ns = operation_duration(&operation, &effects);
        result->time = (float)candidate.ns / 1e6F;
    }
    return candidate;
}

static bool ranks_before(const struct candidate *a, const struct candidate *b)
{
    if (a->result.status || b->result.status)
        return !a->result.status;
    if (a->scripted_place != b->scripted_place)
        return a->scripted_place < b->scripted_place;
    return a->ns < b->ns;
}

static cudnnStatus_t search(struct query query, enum method method, size_t workspace_limit,
                            int requested, int *returned, void *results)
{
    struct convolution convolution;
    SIM_TRY(read_query(&convolution, &query));
    REQUIRE(requested > 0 && returned && results);

    struct candidate ranked[MAX_ALGORITHMS];
    int count = 0;
    for (const struct algorithm *next = convolution_algorithms(query.pass); next->name; next++) {
        struct candidate candidate = try_algorithm(convolution, next, method, workspace_limit);
        int place = count++;
        for (; place > 0 && ranks_before(&candidate, &ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = candidate;
    }
    *returned = requested < count ? requested : count;
    for (int i = 0; i < *returned; i++)
        memcpy((result_t *)results + i, &ranked[i].result, sizeof(result_t));
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t get_workspace(struct query query, int algorithm, size_t *size)
{
    struct convolution convolution;
    struct operation operation;
    SIM_TRY(read_query(&convolution, &query));
    REQUIRE(size);
    return convolution_prepare(&operation, NULL, &convolution, algorithm, size);
}

static cudnnStatus_t get_count(cudnnHandle_t handle, int algorithm_count, int *count)
{
    REQUIRE_LIVE(handle, SIM_HANDLE);
    GIVE(count, algorithm_count);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithmMaxCount(cudnnHandle_t handle, int *count)
{
    ENTER();
    return get_count(handle, CUDNN_CONVOLUTION_FWD_ALGO_COUNT, count);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t y,
    cudnnConvolutionFwdAlgo_t algorithm, size_t *size)
{
    ENTER();
    struct query query = {FORWARD, handle, x, w, descriptor, y};
    return get_workspace(query, algorithm, size);
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t y, int requested,
    int *returned, cudnnConvolutionFwdAlgoPerf_t *results)
{
    ENTER();
    struct query query = {FORWARD, handle, x, w, descriptor, y};
    return search(query, BY_HEURISTIC, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionForwardAlgorithm(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                   cudnnFilterDescriptor_t w,
                                                   cudnnConvolutionDescriptor_t descriptor,
                                                   cudnnTensorDescriptor_t y, int requested,
                                                   int *returned,
                                                   cudnnConvolutionFwdAlgoPerf_t *results)
{
    ENTER();
    struct query query = {FORWARD, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionForwardAlgorithmEx(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, const void *x_data, cudnnFilterDescriptor_t w,
    const void *w_data, cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t y,
    void *y_data, int requested, int *returned, cudnnConvolutionFwdAlgoPerf_t *results,
    void *workspace, size_t workspace_size)
{
    ENTER();
    struct query query = {FORWARD, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, workspace_size, requested, returned, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithmMaxCount(cudnnHandle_t handle, int *count)
{
    ENTER();
    return get_count(handle, CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, count);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x,
    cudnnConvolutionBwdDataAlgo_t algorithm, size_t *size)
{
    ENTER();
    struct query query = {BACKWARD_DATA, handle, x, w, descriptor, y};
    return get_workspace(query, algorithm, size);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x, int requested,
    int *returned, cudnnConvolutionBwdDataAlgoPerf_t *results)
{
    ENTER();
    struct query query = {BACKWARD_DATA, handle, x, w, descriptor, y};
    return search(query, BY_HEURISTIC, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardDataAlgorithm(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x, int requested,
    int *returned, cudnnConvolutionBwdDataAlgoPerf_t *results)
{
    ENTER();
    struct query query = {BACKWARD_DATA, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardDataAlgorithmEx(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, const void *w_data, cudnnTensorDescriptor_t y,
    const void *y_data, cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x,
    void *x_data, int requested, int *returned, cudnnConvolutionBwdDataAlgoPerf_t *results,
    void *workspace, size_t workspace_size)
{
    ENTER();
    struct query query = {BACKWARD_DATA, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, workspace_size, requested, returned, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithmMaxCount(cudnnHandle_t handle, int *count)
{
    ENTER();
    return get_count(handle, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT, count);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnFilterDescriptor_t w,
    cudnnConvolutionBwdFilterAlgo_t algorithm, size_t *size)
{
    ENTER();
    struct query query = {BACKWARD_FILTER, handle, x, w, descriptor, y};
    return get_workspace(query, algorithm, size);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnFilterDescriptor_t w, int requested,
    int *returned, cudnnConvolutionBwdFilterAlgoPerf_t *results)
{
    ENTER();
    struct query query = {BACKWARD_FILTER, handle, x, w, descriptor, y};
    return search(query, BY_HEURISTIC, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardFilterAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnFilterDescriptor_t w, int requested,
    int *returned, cudnnConvolutionBwdFilterAlgoPerf_t *results)
{
    ENTER();
    struct query query = {BACKWARD_FILTER, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, SIZE_MAX, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardFilterAlgorithmEx(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, const void *x_data, cudnnTensorDescriptor_t y,
    const void *y_data, cudnnConvolutionDescriptor_t descriptor, cudnnFilterDescriptor_t w,
    void *w_data, int requested, int *returned, cudnnConvolutionBwdFilterAlgoPerf_t *results,
    void *workspace, size_t workspace_size)
{
    ENTER();
    struct query query = {BACKWARD_FILTER, handle, x, w, descriptor, y};
    return search(query, BY_TIMING, workspace_size, requested, returned, results);
}

#if CUDNN_MAJOR < 8
/* The three passes number their preferences alike. */
static cudnnStatus_t get_best(struct query query, int preference, size_t limit, unsigned *algorithm)
{
    if (preference != CUDNN_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT)
        limit = preference == CUDNN_CONVOLUTION_FWD_NO_WORKSPACE ? 0 : SIZE_MAX;
    result_t best = {0};
    int returned;
    SIM_TRY(search(query, BY_HEURISTIC, limit, 1, &returned, &best));
    GIVE(algorithm, best.algo);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t y,
    cudnnConvolutionFwdPreference_t preference, size_t limit, cudnnConvolutionFwdAlgo_t *algorithm)
{
    ENTER();
    struct query query = {FORWARD, handle, x, w, descriptor, y};
    return get_best(query, preference, limit, algorithm);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnTensorDescriptor_t x,
    cudnnConvolutionBwdDataPreference_t preference, size_t limit,
    cudnnConvolutionBwdDataAlgo_t *algorithm)
{
    ENTER();
    struct query query = {BACKWARD_DATA, handle, x, w, descriptor, y};
    return get_best(query, preference, limit, algorithm);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t descriptor, cudnnFilterDescriptor_t w,
    cudnnConvolutionBwdFilterPreference_t preference, size_t limit,
    cudnnConvolutionBwdFilterAlgo_t *algorithm)
{
    ENTER();
    struct query query = {BACKWARD_FILTER, handle, x, w, descriptor, y};
    return get_best(query, preference, limit, algorithm);
}
#endif
