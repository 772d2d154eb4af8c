/*
 * Temporary files and folders that do not outlive the program, however it ends. A signal handler
 * would miss SIGKILL and could not walk a folder, so a child process waits for that end instead.
 */
#ifndef JANITOR_JANITOR_H
#define JANITOR_JANITOR_H

/*
 * Each fills in the XXXXXX that ends `pattern`, which must outlive the janitor, and makes that
 * path. On failure they return null and set errno. The file is open for writing, and the caller's
 * to close.
 */
struct janitor *janitor_make_folder(char *pattern);
struct janitor *janitor_make_file(char *pattern, int mode, int *file);

/* For a path that is there already. */
struct janitor *janitor_watch(const char *path);

/* Removes what is at the path now, if it has not been renamed, and frees the janitor. */
void janitor_finish(struct janitor *janitor);

/* Removes a file or a folder with all in it, as far as it can. It follows no link. */
void remove_tree(const char *path);

#endif
