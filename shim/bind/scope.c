#include "bind/scope.h"

#include "bind/loader.h"

struct search {
    const struct object *caller;
    const char *name, *version;
    bool only_needed;
    bool past_caller;
    void *found;
};

static bool find_in_cudnn(const struct object *object, void *data)
{
    struct search *search = data;
    if (object_is_cudnn(object) &&
        (!search->only_needed || image_needs(&search->caller->image, object_name(object))))
        search->found = symbol_find(&object->image, search->name, search->version);
    return search->found;
}

/*
 * A call's return address can lie in another object than the one that made it, after a tail call.
 * The symbol version still tells the majors apart, so the caller only breaks ties between copies.
 */
static void *find_in_local_scope(const struct object *caller, const char *name, const char *version)
{
    struct search search = {caller, name, version, .only_needed = true};
    if (!objects_each(find_in_cudnn, &search)) {
        search.only_needed = false;
        objects_each(find_in_cudnn, &search);
    }
    return search.found;
}

/* The loader keeps a library that it bound to in the global scope, whatever dlclose says. */
static void *find_in_global_scope(const struct object *caller, const char *name,
                                  const char *version)
{
    struct object owner;
    /* The first definition may be another tool's, which has no version and so satisfies any. */
    void *address = loader_find(RTLD_NEXT, name, NULL);
    if (version && !(address && object_containing((uintptr_t)address, &owner) &&
                     symbol_find(&owner.image, name, version) == address))
        address = loader_find(RTLD_NEXT, name, version);
    if (address && object_containing((uintptr_t)address, &owner) &&
        !image_needs(&caller->image, object_name(&owner)))
        loader_pin(owner.path);
    return address;
}

void *scope_bind(const struct object *caller, const char *name, const char *version)
{
    void *address = find_in_global_scope(caller, name, version);
    return address ? address : find_in_local_scope(caller, name, version);
}

static bool find_after_caller(const struct object *object, void *data)
{
    struct search *search = data;
    if (search->past_caller)
        search->found = symbol_find(&object->image, search->name, NULL);
    search->past_caller |= object->start == search->caller->start;
    return search->found;
}

/* Another interposer's way to cuDNN: the next definition in load order, if that is global. */
static void *find_next(const struct object *caller, const char *name)
{
    struct search search = {.caller = caller, .name = name};
    struct object owner;
    if (!objects_each(find_after_caller, &search) ||
        !object_containing((uintptr_t)search.found, &owner))
        return NULL;
    bool global = loader_find(RTLD_NEXT, name, object_name(&owner)) == search.found;
    return global || image_needs(&caller->image, object_name(&owner)) ? search.found : NULL;
}

void *scope_search(const struct object *caller, const char *name, bool next)
{
    if (next)
        return find_next(caller, name);
    void *address = loader_find(RTLD_DEFAULT, name, NULL);
    if (address || symbol_find(&caller->image, name, NULL))
        return address;
    struct search search = {caller, name, .only_needed = true};
    objects_each(find_in_cudnn, &search);
    return search.found;
}
