/*
 * What a program asked cuDNN for, in the same terms whichever API or input format it came through.
 *
 * Problems are compared as bytes. So start each from problem_init(), and put only interned strings
 * in it (word_intern); a null string is an unknown one.
 */
#ifndef MODEL_PROBLEM_H
#define MODEL_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/trace.h"
#include "model/order.h"

struct dims {
    int64_t count;
    int64_t at[TRACE_MAX_DIMS];
};

struct rnn_problem {
    const char *cell;           /* lstm, gru, relu, tanh */
    const char *dtype;          /* fp16, bf16, fp32, fp64 */
    const char *math_precision; /* in the same words */
    const char *bias;           /* double, input, recurrent, none */
    int64_t hidden, input, batch, seq, layers;
    int64_t proj; /* 0 if there is no projection */
    double dropout;
    bool bidirectional;
    bool variable_lengths; /* then `seq` is the longest */
    bool training;         /* true for both backward passes too */
    bool clip;
    bool skip_input;
};

struct conv_problem {
    const char *dtype;
    const char *compute; /* the accumulator's type */
    const char *layout;  /* NCHW, NHWC, NCHW_VECT_C, strided; at any rank */
    const char *fused;   /* the operations fused with it, as "bias+relu"; null if none */
    struct dims x, w;    /* in N, C, spatial order, whatever the layout */
    struct dims pad, stride, dilation;
    struct dims pad_after; /* empty unless it differs from `pad` */
    int64_t groups;
    bool flipped; /* a true convolution, not a cross-correlation */
};

/* Every other operation. What does not apply to it is null or empty. */
struct layer_problem {
    const char *dtype;
    const char *layout;
    const char *mode;    /* as "SPATIAL" or "MAX", or a graph's operations, as "matmul+add" */
    struct dims x, w, y; /* input; second operand or window; output */
    struct dims pad, stride;
};

enum problem_family {
    PROBLEM_UNKNOWN, /* the shape was not seen */
    PROBLEM_RNN,
    PROBLEM_CONV,
    PROBLEM_LAYER,
};

struct problem {
    const char *kind; /* rnn_forward, conv_backward_data, ... */
    enum problem_family family;
    union {
        struct rnn_problem rnn;
        struct conv_problem conv;
        struct layer_problem layer;
    };
};

/* How cuDNN was told to solve a problem. Interned strings; null is unknown or does not apply. */
struct choice {
    const char *algo;      /* IMPLICIT_PRECOMP_GEMM, or "engine 62" */
    const char *knobs;     /* an engine's, as "STAGES=3,TILE_SIZE=2"; "" if it has none */
    const char *math_type; /* DEFAULT_MATH, TENSOR_OP_MATH, ... */
};

enum field_type {
    FIELD_TEXT,
    FIELD_INTEGER,
    FIELD_REAL,
    FIELD_FLAG,
    FIELD_DIMS,
};

/* A member of a problem, for code that treats all alike. `name` is its JSON key. */
struct problem_field {
    const char *name;
    enum field_type type;
    size_t offset; /* in struct problem */
};

/* `kind` need not be interned. */
void problem_init(struct problem *problem, const char *kind, enum problem_family family);

/* The family that a known problem of this kind has. */
enum problem_family problem_family_of_kind(const char *kind);

/* A dropout rate as problems hold it, so that a float and its printed form are the same rate. */
double problem_dropout(double rate);

/* Ends with a null name. */
const struct problem_field *problem_fields(enum problem_family family);

/* With the signatures that GHashTable wants. */
unsigned problem_hash(const void *problem);
int problem_equal(const void *left, const void *right);

unsigned choice_hash(const struct choice *choice);
bool choice_equal(const struct choice *left, const struct choice *right);

/* A total order that is the same in every run. */
int problem_compare(const struct problem *left, const struct problem *right);
int problem_compare_field(const struct problem *left, const struct problem *right,
                          const struct problem_field *field);
int choice_compare(const struct choice *left, const struct choice *right);

/* The problem without what varies from call to call of one RNN layer: batch and lengths. */
void problem_layer(struct problem *layer, const struct problem *problem);

#endif
