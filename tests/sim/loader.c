/* Preloaded by `dnnsim --local`: claims the doubles' sonames and keeps their symbols out of the
 * global scope, which is where a framework's own cuDNN lives. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void load_doubles(void)
{
    char paths[] = SIM_DOUBLES;
    char *rest = NULL;

    for (char *path = strtok_r(paths, ":", &rest); path; path = strtok_r(NULL, ":", &rest)) {
        if (!dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
            fprintf(stderr, "dnnsim: %s\n", dlerror());
            _exit(125);
        }
    }
}
