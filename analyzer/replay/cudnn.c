#include "replay/cudnn.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

#include "common/names.h"
#include "replay/cuda.h"

#define MAX_NEEDS 16

/*
 * Some packages of cuDNN 8 leave it to the program to find their libraries' needs, which lie in the
 * same folder. A library that is loaded already satisfies a need for its name.
 */
static void *open_with_needs(const char *path, int *needs_left)
{
    void *library;
    g_autofree char *folder = g_path_get_dirname(path);
    while (!(library = dlopen(path, RTLD_LAZY)) && (*needs_left)-- > 0) {
        const char *error = dlerror();
        g_autofree char *name = g_strndup(error, strcspn(error, ":"));
        g_autofree char *beside = g_build_filename(folder, name, NULL);
        /* What lies in this folder and is named as a library has been found trustworthy. */
        bool vouched = !strchr(name, '/') && strstr(name, ".so");
        if (!vouched || access(beside, F_OK) != 0 || !open_with_needs(beside, needs_left))
            return dlopen(path, RTLD_LAZY); /* fails again, for dlerror() to tell */
    }
    return library;
}

/* One that fails to load is left for cuDNN to complain of, if it is ever wanted. */
static void open_sublibraries(const char *path)
{
    static const char *const parts[] = {"ops_infer", "ops_train", "cnn_infer",
                                        "cnn_train", "adv_infer", "adv_train"};
    g_autofree char *folder = g_path_get_dirname(path);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = g_strdup_printf("%s/libcudnn_%s.so.8", folder, parts[i]);
        open_with_needs(part, &(int){MAX_NEEDS});
    }
}

void cudnn_load(struct cudnn *cudnn, const char *library)
{
    bool by_path = strchr(library, '/');
    void *loaded =
        by_path ? open_with_needs(library, &(int){MAX_NEEDS}) : dlopen(library, RTLD_LAZY);
    if (!loaded)
        child_fail(OUTCOME_FAILED, "%s", dlerror());
    /* By its name, since even cudnnGetVersion() needs a sub-library there. */
    if (by_path && strstr(strrchr(library, '/'), ".so.8"))
        open_sublibraries(library);
    dnn_api_load(&cudnn->api, loaded);
    if (!cudnn->api.cudnnGetVersion)
        child_fail(OUTCOME_FAILED, "%s is not cuDNN", library);
    cudnn->version = (uint32_t)cudnn->api.cudnnGetVersion();
    int major = dnn_release_of(cudnn->version).major;
    if (!dnn_major_is_supported(major))
        child_fail(OUTCOME_FAILED, "%s is cuDNN %d, not 7, 8 or 9", library, major);
    struct link_map *map;
    cudnn->path = dlinfo(loaded, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : library;
}

void cudnn_open(struct cudnn *cudnn, int device)
{
    cuda_start();
    cudaStream_t stream = cuda_open(device);
    child_alive();
    CUDNN(cudnn, cudnnCreate, &cudnn->handle);
    CUDNN(cudnn, cudnnSetStream, cudnn->handle, stream);
}

void cudnn_check(const struct cudnn *cudnn, cudnnStatus_t status, const char *function)
{
    /* By name, since cuDNN 9 renumbered them all. */
    static const struct {
        const char *part;
        enum outcome outcome;
    } meanings[] = {
        {"ALLOC", OUTCOME_NO_MEMORY},
        {"PREREQUISITE_MISSING", OUTCOME_NOT_MEASURED}, /* as NVRTC, which the program may have */
        {"SUBLIBRARY", OUTCOME_NOT_MEASURED},
        {"STATUS_NOT_SUPPORTED", OUTCOME_REFUSED},
        {"STATUS_BAD_PARAM", OUTCOME_REFUSED},
        {"ARCH_MISMATCH", OUTCOME_REFUSED},
        {"", OUTCOME_FAILED},
    };
    if (status == CUDNN_STATUS_SUCCESS)
        return;
    const char *name = word_for_status(status, cudnn->version);
    size_t row = 0;
    while (!strstr(name, meanings[row].part))
        row++;
    child_fail(meanings[row].outcome, "%s: %s", function, name);
}

void cudnn_lacks(const struct cudnn *cudnn, const char *what)
{
    child_fail(OUTCOME_REFUSED, "cuDNN %s has no %s", word_for_version(cudnn->version), what);
}
