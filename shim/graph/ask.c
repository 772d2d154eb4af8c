#include "graph/ask.h"

#include "bind/library.h"
#include "bind/loader.h"
#include "dnn_prototypes.h"
#include "graph/backend.h"

struct asker {
    cudnnBackendCreateDescriptor_fn *create;
    cudnnBackendGetAttribute_fn *get;
    cudnnBackendDestroyDescriptor_fn *destroy;
    void *made[MAX_KNOBS + 2];
    int made_count;
};

/* The answers take the same way as those that the program asks for. */
static const struct call succeeded = {.ok = true};

static void *make(struct asker *asker, cudnnBackendDescriptorType_t type)
{
    void **descriptor = &asker->made[asker->made_count];
    if (asker->create(type, descriptor) != CUDNN_STATUS_SUCCESS)
        return NULL;
    backend_created(&succeeded, type, descriptor);
    asker->made_count++;
    return *descriptor;
}

/* How many values there are, or -1. */
static int64_t get(const struct asker *asker, void *descriptor, cudnnBackendAttributeName_t name,
                   cudnnBackendAttributeType_t type, int64_t most, void *values)
{
    int64_t count = 0;
    if (asker->get(descriptor, name, type, most, &count, values) != CUDNN_STATUS_SUCCESS)
        return -1;
    backend_got(&succeeded, descriptor, name, type, most, &count, values);
    return count;
}

static void get_number(const struct asker *asker, void *descriptor,
                       cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type)
{
    int64_t number;
    get(asker, descriptor, name, type, 1, &number);
}

static void *get_part(struct asker *asker, void *whole, cudnnBackendAttributeName_t name,
                      cudnnBackendDescriptorType_t type)
{
    void *part = whole ? make(asker, type) : NULL;
    return part && get(asker, whole, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &part) >= 0 ? part
                                                                                         : NULL;
}

static void get_knobs(struct asker *asker, void *config)
{
    void *knobs[MAX_KNOBS];
    for (int i = 0; i < MAX_KNOBS; i++) {
        knobs[i] = make(asker, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR);
        if (!knobs[i])
            return;
    }
    int64_t count = get(asker, config, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                        CUDNN_TYPE_BACKEND_DESCRIPTOR, MAX_KNOBS, knobs);
    for (int i = 0; i < count && i < MAX_KNOBS; i++) {
        get_number(asker, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE);
        get_number(asker, knobs[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, CUDNN_TYPE_INT64);
    }
}

static void ask(struct asker *asker, void *plan)
{
    get_number(asker, plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64);
    void *config = get_part(asker, plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG,
                            CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    void *engine =
        get_part(asker, config, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    if (engine) {
        get_number(asker, engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64);
        get_knobs(asker, config);
    }
    while (asker->made_count) {
        backend_forget(asker->made[--asker->made_count]);
        asker->destroy(asker->made[asker->made_count]);
    }
}

void ask_about_plan(const struct call *call, void *plan)
{
    struct object library;
    if (!object_containing(call->library->start, &library))
        return;
    struct asker asker = {
        .create = symbol_find(&library.image, "cudnnBackendCreateDescriptor", NULL),
        .get = symbol_find(&library.image, "cudnnBackendGetAttribute", NULL),
        .destroy = symbol_find(&library.image, "cudnnBackendDestroyDescriptor", NULL),
    };
    if (asker.create && asker.get && asker.destroy) {
        struct loader_state state = loader_enter(); /* cuDNN finds its own functions by dlsym */
        ask(&asker, plan);
        loader_leave(state);
    }
}
