/* The graph API. A descriptor points to a counted node with a list of attributes. A node that is
 * shared never changes, so a plan outlives the descriptors that it was built from. */
#ifndef SIM_CUDNN_BACKEND_H
#define SIM_CUDNN_BACKEND_H

#include "cudnn/operation.h"

struct attribute {
    cudnnBackendAttributeName_t name;
    cudnnBackendAttributeType_t type;
    int64_t count;
    void *values; /* descriptors are kept as `struct node *` */
};

struct node {
    _Atomic int references;
    cudnnBackendDescriptorType_t type;
    bool complete; /* finalised, by the program or by the double */
    struct attribute *attributes;
    int attribute_count;
};

struct node *node_new(cudnnBackendDescriptorType_t type);
void node_release(struct node *node);
struct node *node_copy(const struct node *node);
/* Gives the node of a live, complete descriptor of this type, or NULL. */
struct node *node_of(cudnnBackendDescriptor_t descriptor, cudnnBackendDescriptorType_t type);

/* Copies the values, and takes a reference to any nodes among them. */
void node_set(struct node *node, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              int64_t count, const void *values);
void node_set_integer(struct node *node, cudnnBackendAttributeName_t name, int64_t value);
void node_set_children(struct node *node, cudnnBackendAttributeName_t name, int64_t count,
                       struct node *const *children);

/* These accept a null node, and give NULL, 0 or `fallback` for what is not there. */
const struct attribute *node_attribute(const struct node *node, cudnnBackendAttributeName_t name);
int64_t node_count(const struct node *node, cudnnBackendAttributeName_t name);
int64_t node_integer(const struct node *node, cudnnBackendAttributeName_t name, int64_t index,
                     int64_t fallback);
struct node *node_child(const struct node *node, cudnnBackendAttributeName_t name, int64_t index);

size_t attribute_element_size(cudnnBackendAttributeType_t type);

/* Checks a node, and adds the attributes that cuDNN computes. */
cudnnStatus_t backend_finalize(struct node *node);

/* Starts the operation that executing a graph is, and gives the id of its output, or -1. */
int64_t graph_start(struct operation *operation, const struct node *graph);
cudnnStatus_t graph_check_part(const struct node *node);

#endif
