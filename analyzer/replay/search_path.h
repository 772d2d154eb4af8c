/* The folders in which a library tells the dynamic loader to look for the libraries that it needs.
 */
#ifndef REPLAY_SEARCH_PATH_H
#define REPLAY_SEARCH_PATH_H

#include <glib.h>

/*
 * Its RPATH and RUNPATH, as absolute paths that need not exist; none if the file is not ELF. The
 * file is read and not loaded. `library` is absolute. The caller unrefs the array.
 */
GPtrArray *search_path_of(const char *library);

#endif
