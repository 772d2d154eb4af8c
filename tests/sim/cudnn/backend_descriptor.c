/* The graph API's calls that create, set, finalise and read descriptors. */
#include <stdlib.h>
#include <string.h>

#include "cudnn/backend.h"

enum {
    MAX_ELEMENTS = 1 << 24
};

struct descriptor {
    struct sim_object object;
    struct node *node;
    bool finalized;
};

struct node *node_of(cudnnBackendDescriptor_t handle, cudnnBackendDescriptorType_t type)
{
    const struct descriptor *descriptor = sim_object_as(handle, SIM_BACKEND);
    bool usable = descriptor && descriptor->node->complete && descriptor->node->type == type;
    return usable ? descriptor->node : NULL;
}

static void replace_node(struct descriptor *descriptor, struct node *node)
{
    node_release(descriptor->node);
    descriptor->node = node;
}

static struct node *writable_node(struct descriptor *descriptor)
{
    if (descriptor->node->references > 1)
        replace_node(descriptor, node_copy(descriptor->node));
    return descriptor->node;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t *result)
{
    ENTER();
    REQUIRE(result);
    struct descriptor *descriptor = sim_object_new(SIM_BACKEND, sizeof *descriptor);
    descriptor->node = node_new(type);
    *result = (cudnnBackendDescriptor_t)descriptor;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t handle)
{
    ENTER();
    struct descriptor *descriptor = sim_object_as(handle, SIM_BACKEND);
    if (descriptor)
        node_release(descriptor->node);
    return destroy(handle, SIM_BACKEND);
}

static cudnnStatus_t set_children(struct node *node, cudnnBackendAttributeName_t name,
                                  int64_t count, const cudnnBackendDescriptor_t *handles)
{
    for (int64_t i = 0; i < count; i++) {
        const struct descriptor *child = sim_object_as(handles[i], SIM_BACKEND);
        REQUIRE(child && child->node->complete);
    }
    struct node **children = sim_reallocate(NULL, count * sizeof(struct node *));
    for (int64_t i = 0; i < count; i++)
        children[i] = ((const struct descriptor *)handles[i])->node;
    node_set_children(node, name, count, children);
    free(children);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void *values)
{
    ENTER();
    struct descriptor *descriptor = sim_object_as(handle, SIM_BACKEND);
    REQUIRE(descriptor && !descriptor->finalized);
    REQUIRE(count >= 0 && count <= MAX_ELEMENTS && (values || count == 0));
    if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR)
        return set_children(writable_node(descriptor), name, count, values);
    node_set(writable_node(descriptor), name, type, count, values);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t handle)
{
    ENTER();
    struct descriptor *descriptor = sim_object_as(handle, SIM_BACKEND);
    REQUIRE(descriptor);
    SIM_TRY(backend_finalize(writable_node(descriptor)));
    descriptor->finalized = true;
    return CUDNN_STATUS_SUCCESS;
}

/* The program passes descriptors of its own, which take on the children's contents. */
static cudnnStatus_t get_children(const struct attribute *attribute, int64_t count,
                                  cudnnBackendDescriptor_t *handles)
{
    for (int64_t i = 0; i < count; i++) {
        struct descriptor *target = sim_object_as(handles[i], SIM_BACKEND);
        struct node *child = ((struct node **)attribute->values)[i];
        REQUIRE(target && target->node->type == child->type);
        child->references++;
        replace_node(target, child);
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t handle,
                                       cudnnBackendAttributeName_t name,
                                       cudnnBackendAttributeType_t type, int64_t requested,
                                       int64_t *count, void *values)
{
    ENTER();
    const struct descriptor *descriptor = sim_object_as(handle, SIM_BACKEND);
    REQUIRE(descriptor && requested >= 0);
    REFUSE_UNLESS(descriptor->node->complete, CUDNN_STATUS_NOT_INITIALIZED);
    const struct attribute *attribute = node_attribute(descriptor->node, name);
    if (!attribute || !values || requested == 0) {
        GIVE(count, attribute ? attribute->count : 0);
        return CUDNN_STATUS_SUCCESS;
    }

    REQUIRE(type == attribute->type);
    int64_t given = requested < attribute->count ? requested : attribute->count;
    GIVE(count, given);
    if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR)
        return get_children(attribute, given, values);
    memcpy(values, attribute->values, given * attribute_element_size(type));
    return CUDNN_STATUS_SUCCESS;
}
