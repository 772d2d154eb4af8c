/*
 * Follows the program's calls on descriptors of the graph API into nodes. Setters tell the graph.
 * The engine and knobs that heuristics chose are never set, so they are overheard from getters.
 */
#ifndef SHIM_BACKEND_H
#define SHIM_BACKEND_H

#include "call/call.h"
#include "graph/node.h"

void backend_created(const struct call *call, cudnnBackendDescriptorType_t type,
                     const cudnnBackendDescriptor_t *descriptor);
void backend_reset(const void *descriptor);
void backend_forget(const void *descriptor);
void backend_set(const struct call *call, const void *descriptor, cudnnBackendAttributeName_t name,
                 cudnnBackendAttributeType_t type, int64_t count, const void *values);
void backend_got(const struct call *call, const void *descriptor, cudnnBackendAttributeName_t name,
                 cudnnBackendAttributeType_t type, int64_t requested, const int64_t *count,
                 const void *values);

/* The descriptor's node, or null. It may be followed only under LOCK_BACKEND. */
struct node *backend_node(const void *descriptor);

/* The size of so many values of an attribute; 0 for a type that is newer than this code. */
int64_t backend_bytes(cudnnBackendAttributeType_t type, int64_t count);

#endif
