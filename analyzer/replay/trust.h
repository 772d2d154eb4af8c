/* Whether a library may be loaded, when its path came from an input that anyone could write. */
#ifndef REPLAY_TRUST_H
#define REPLAY_TRUST_H

/*
 * Null if only this user and root can change, replace or supply the library and what it may load by
 * itself; else an interned sentence on why not. `path` is absolute and has no symbolic links.
 */
const char *trust_objection(const char *path);

#endif
