/* Whether a library may be loaded, given that its path came from an input that anyone could write.
 */
#ifndef REPLAY_TRUST_H
#define REPLAY_TRUST_H

/*
 * Each gives null if only this user and root can change the file, or else an interned sentence on
 * why not. `path` is absolute and has no symbolic links.
 */
const char *trust_objection(const char *path);

/* Also of every cuDNN library beside it, since cuDNN loads those by itself. */
const char *trust_objection_to_cudnn(const char *path);

#endif
