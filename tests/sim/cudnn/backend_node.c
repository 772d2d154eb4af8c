/* The store behind the graph API's descriptors. */
#include <stdlib.h>
#include <string.h>

#include "cudnn/backend.h"

size_t attribute_element_size(cudnnBackendAttributeType_t type)
{
    switch (type) {
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_VOID_PTR:
    case CUDNN_TYPE_BACKEND_DESCRIPTOR:
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_DOUBLE:
        return 8;
    case CUDNN_TYPE_BOOLEAN:
#if CUDNN_VERSION >= 8400
    case CUDNN_TYPE_CHAR:
#endif
        return 1;
#if CUDNN_VERSION >= 8500
    case CUDNN_TYPE_FRACTION:
        return sizeof(cudnnFraction_t);
#endif
    default:
        return 4;
    }
}

struct node *node_new(cudnnBackendDescriptorType_t type)
{
    struct node *node = sim_reallocate(NULL, sizeof *node);
    *node = (struct node){.references = 1, .type = type};
    return node;
}

static void release_values(struct attribute *attribute)
{
    if (attribute->type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        for (int64_t i = 0; i < attribute->count; i++)
            node_release(((struct node **)attribute->values)[i]);
    }
    free(attribute->values);
}

void node_release(struct node *node)
{
    if (--node->references > 0)
        return;
    for (int i = 0; i < node->attribute_count; i++)
        release_values(&node->attributes[i]);
    free(node->attributes);
    free(node);
}

struct node *node_copy(const struct node *node)
{
    struct node *copy = node_new(node->type);
    for (int i = 0; i < node->attribute_count; i++) {
        const struct attribute *attribute = &node->attributes[i];
        node_set(copy, attribute->name, attribute->type, attribute->count, attribute->values);
    }
    copy->complete = node->complete;
    return copy;
}

void node_set(struct node *node, cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              int64_t count, const void *values)
{
    size_t size = count * attribute_element_size(type);
    struct attribute fresh = {name, type, count, sim_reallocate(NULL, size)};
    if (size)
        memcpy(fresh.values, values, size);
    for (int64_t i = 0; type == CUDNN_TYPE_BACKEND_DESCRIPTOR && i < count; i++)
        ((struct node *const *)values)[i]->references++;

    struct attribute *attribute = (struct attribute *)node_attribute(node, name);
    if (attribute) {
        release_values(attribute);
    } else {
        node->attributes =
            sim_reallocate(node->attributes, (node->attribute_count + 1) * sizeof *attribute);
        attribute = &node->attributes[node->attribute_count++];
    }
    *attribute = fresh;
}

void node_set_integer(struct node *node, cudnnBackendAttributeName_t name, int64_t value)
{
    node_set(node, name, CUDNN_TYPE_INT64, 1, &value);
}

void node_set_children(struct node *node, cudnnBackendAttributeName_t name, int64_t count,
                       struct node *const *children)
{
    node_set(node, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, count, children);
}

const struct attribute *node_attribute(const struct node *node, cudnnBackendAttributeName_t name)
{
    for (int i = 0; node && i < node->attribute_count; i++) {
        if (node->attributes[i].name == name)
            return &node->attributes[i];
    }
    return NULL;
}

int64_t node_count(const struct node *node, cudnnBackendAttributeName_t name)
{
    const struct attribute *attribute = node_attribute(node, name);
    return attribute ? attribute->count : 0;
}

int64_t node_integer(const struct node *node, cudnnBackendAttributeName_t name, int64_t index,
                     int64_t fallback)
{
    const struct attribute *attribute = node_attribute(node, name);
    if (!attribute || index >= attribute->count)
        return fallback;
    switch (attribute_element_size(attribute->type)) {
    case sizeof(int64_t):
        return ((const int64_t *)attribute->values)[index];
    case sizeof(int32_t):
        return ((const int32_t *)attribute->values)[index];
    default:
        return ((const uint8_t *)attribute->values)[index];
    }
}

struct node *node_child(const struct node *node, cudnnBackendAttributeName_t name, int64_t index)
{
    const struct attribute *attribute = node_attribute(node, name);
    if (!attribute || attribute->type != CUDNN_TYPE_BACKEND_DESCRIPTOR || index >= attribute->count)
        return NULL;
    return ((struct node **)attribute->values)[index];
}
