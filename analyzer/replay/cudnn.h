/* The cuDNN that a replay has loaded. For a child only, which any failure ends. */
#ifndef REPLAY_CUDNN_H
#define REPLAY_CUDNN_H

#include "dnn_loader.h"
#include "model/words.h"
#include "replay/child.h"

struct cudnn {
    struct dnn_api api;
    uint32_t version;
    const char *path; /* of the file that was loaded */
    cudnnHandle_t handle;
};

/* `library` is a path that has been found trustworthy, or a name for the system to look for. */
void cudnn_load(struct cudnn *cudnn, const char *library);

/* Creates the handle, on the device of that number. */
void cudnn_open(struct cudnn *cudnn, int device);

void cudnn_check(const struct cudnn *cudnn, cudnnStatus_t status, const char *function);
G_GNUC_NORETURN void cudnn_lacks(const struct cudnn *cudnn, const char *what);

#define CUDNN(cudnn, function, ...)                                                                \
    ((cudnn)->api.function ? cudnn_check(cudnn, (cudnn)->api.function(__VA_ARGS__), #function)     \
                           : cudnn_lacks(cudnn, #function))

/* cuDNN's value for a word of the model, or `usual` where the word is unknown. */
static inline int value_or(enum word_set set, const char *word, int usual)
{
    return word ? word_value(set, word) : usual;
}

#endif
