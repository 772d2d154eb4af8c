/* Reaches cuDNN in every way but by linking to it. It needs none of cuDNN's headers. */
#include <dlfcn.h>
#include <stdlib.h>

#include "scenario.h"

static void *open_or_die(const char *path, int flags)
{
    void *library = dlopen(path, flags);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return library;
}

static void use_plugin(void *library, int count)
{
    int (*work)(int) = dlsym(library, "plugin_work");
    size_t (*version)(void) = dlsym(library, "plugin_version");
    int status = work(count);
    printf("version %zu, status %d\n", version(), status);
}

static int flags_in(const char *words)
{
    return (strstr(words, "lazy") ? RTLD_LAZY : RTLD_NOW) |
           (strstr(words, "global") ? RTLD_GLOBAL : 0) |
           (strstr(words, "deep") ? RTLD_DEEPBIND : 0);
}

/* FLAGS PLUGIN...: all are loaded, then the Nth is used N times over, twice in turn. */
static void plugins(char **arguments)
{
    void *libraries[4];
    int count = 0;
    for (; arguments[count + 1] && count < 4; count++)
        libraries[count] = open_or_die(arguments[count + 1], flags_in(arguments[0]));
    for (int i = 0; i < 2 * count; i++)
        use_plugin(libraries[i % count], i % count + 1);
}

/* PLUGIN...: each is closed before the next is opened. */
static void in_turn(char **arguments)
{
    for (; *arguments; arguments++) {
        void *library = open_or_die(*arguments, RTLD_NOW);
        use_plugin(library, 1);
        dlclose(library);
        printf("still loaded: %d\n", dlopen(*arguments, RTLD_NOW | RTLD_NOLOAD) != NULL);
    }
}

static void *find(void *scope, const char *name, const char *version)
{
    return version ? dlvsym(scope, name, version) : dlsym(scope, name);
}

static void use_found(void *scope, const char *version)
{
    int (*create)(void **) = find(scope, "cudnnCreateTensorDescriptor", version);
    printf("error after a success: %d\n", dlerror() != NULL);
    int (*destroy)(void *) = find(scope, "cudnnDestroyTensorDescriptor", version);
    for (int i = 0; i < 3; i++) {
        void *tensor;
        int created = create(&tensor);
        printf("%d %d\n", created, destroy(tensor));
    }
    printf("the same twice: %d\n",
           (void *)create == find(scope, "cudnnCreateTensorDescriptor", version));
}

/* LIBRARY handle|default|next|main [VERSION] */
static void look_up(char **arguments)
{
    int by_handle = strcmp(arguments[1], "handle") == 0;
    void *library = open_or_die(arguments[0], RTLD_LAZY | (by_handle ? 0 : RTLD_GLOBAL));
    use_found(by_handle                           ? library
              : strcmp(arguments[1], "main") == 0 ? dlopen(NULL, RTLD_LAZY)
              : strcmp(arguments[1], "next") == 0 ? RTLD_NEXT
                                                  : RTLD_DEFAULT,
              arguments[2]);
}

/* LIBRARY... */
static void reopen(char **arguments)
{
    for (; *arguments; arguments++) {
        void *library = open_or_die(*arguments, RTLD_LAZY);
        use_found(library, NULL);
        dlclose(library);
    }
}

/* LIBRARY VERSION NAME...: says which names can be found, before and after the library is loaded.
 */
static void probe(char **arguments)
{
    printf("before: %d %d\n", dlsym(RTLD_DEFAULT, "cudnnCreate") != NULL,
           dlvsym(RTLD_DEFAULT, "cudnnCreate", arguments[1]) != NULL);
    void *library = open_or_die(arguments[0], RTLD_LAZY | RTLD_GLOBAL);
    for (char **name = arguments + 2; *name; name++) {
        printf("%s: %d %d", *name, dlsym(RTLD_DEFAULT, *name) != NULL,
               dlvsym(RTLD_DEFAULT, *name, arguments[1]) != NULL);
        void *found = dlsym(library, *name);
        const char *error = dlerror();
        printf(" %d %s\n", found != NULL, error ? error : "");
    }
}

SCENARIOS(SCENARIO(plugins), SCENARIO(in_turn), SCENARIO(look_up), SCENARIO(reopen),
          SCENARIO(probe))
