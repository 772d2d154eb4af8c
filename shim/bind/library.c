#include "bind/library.h"

#include "base/locks.h"
#include "base/thread.h"
#include "common/names.h"
#include "dnn_prototypes.h"
#include "trace/announce.h"

struct library libraries[LIBRARY_SLOTS];

static uint64_t hash_path(const char *path)
{
    uint64_t hash = 0;
    while (*path)
        hash = (hash + (unsigned char)*path++) * 0x100000001b3;
    return hash;
}

/* A library that comes back where it was keeps its slot, so that stubs from before stay good. */
static struct library *slot_for(const struct object *object, uint64_t path_hash)
{
    struct library *spare = NULL;
    for (struct library *slot = libraries; slot < libraries + LIBRARY_SLOTS; slot++) {
        if (slot->start == object->start && slot->path_hash == path_hash)
            return slot;
        if (!slot->loaded && (!spare || (spare->start && !slot->start)))
            spare = slot;
    }
    if (spare) {
        spare->version = 0;
        spare->refused = false;
        spare->start = object->start;
        spare->path_hash = path_hash;
        for (int function = 0; function < DNN_FUNCTION_COUNT; function++)
            spare->functions[function] = NULL;
    }
    return spare;
}

struct library *library_bind(const struct object *object, unsigned function, void *address)
{
    lock(LOCK_ROUTES);
    struct library *library = slot_for(object, hash_path(object->path));
    if (library) {
        if (!library->loaded)
            library->path = object->path;
        library->functions[function] = address;
        library->loaded = true;
    }
    unlock(LOCK_ROUTES);
    if (!library)
        WARN_ONCE("more than %d cuDNN libraries are in use; calls to %s are not traced",
                  LIBRARY_SLOTS, object->path);
    return library;
}

void *library_stub(const struct object *object, unsigned function, void *address)
{
    struct library *library = library_bind(object, function, address);
    return library ? entry_stub(DOOR_FIRST_LIBRARY + (library - libraries), function) : address;
}

static void warn_unsupported(int major, const char *path)
{
    WARN_ONCE("%s is cuDNN %d, and only 7 to 9 can be traced; its calls go through untraced", path,
              major);
}

/* Of the sub-libraries only one has cudnnGetVersion, and not all depend on that one. */
static bool find_version_function(const struct object *object, void *data)
{
    void **search = data; /* the name of the library that asks, then the answer */
    if (!object_is_cudnn(object) ||
        dnn_major_in_name(object_name(object)) != dnn_major_in_name(search[0]))
        return false;
    search[1] = symbol_find(&object->image, "cudnnGetVersion", NULL);
    return search[1];
}

static uint32_t ask_version(const struct library *library)
{
    struct object object;
    if (!object_containing(library->start, &object))
        return 0;
    void *search[] = {(void *)object_name(&object),
                      symbol_find(&object.image, "cudnnGetVersion", NULL)};
    if (search[1] || objects_each(find_version_function, search))
        return (uint32_t)((cudnnGetVersion_fn *)search[1])();
    int major = dnn_major_in_name(search[0]);
    return (uint32_t)major * (major >= 9 ? 10000 : 1000);
}

bool library_is_supported(struct library *library)
{
    if (!library->version && !library->refused) {
        /* What this does to errno and dlerror stands: the program's first call would have done it.
         */
        this_thread.depth++;
        uint32_t version = ask_version(library);
        this_thread.depth--;
        int major = dnn_release_of(version).major;
        if (dnn_major_is_supported(major)) {
            library->version = version;
            announce_note_library();
        } else {
            library->refused = true;
            warn_unsupported(major, library->path);
        }
    }
    return library->version;
}

void library_forget_unloaded(void)
{
    for (struct library *slot = libraries; slot < libraries + LIBRARY_SLOTS; slot++) {
        struct object object;
        if (slot->loaded && (!object_containing(slot->start, &object) || object.path != slot->path))
            slot->loaded = false;
    }
}

static bool check_major(const struct object *object, void *data)
{
    (void)data;
    int major = object_is_cudnn(object) ? dnn_major_in_name(object_name(object)) : 0;
    if (major && !dnn_major_is_supported(major))
        warn_unsupported(major, object->path);
    return false;
}

void library_check_majors(void)
{
    objects_each(check_major, NULL);
}
