/* What binding has found that a trace should tell. Nothing here takes a lock. */
#ifndef SHIM_NEWS_H
#define SHIM_NEWS_H

/* Goes up with each new caller, and each library whose version has been learned. */
extern _Atomic unsigned news_count;

/* Notes a library that calls cuDNN. */
void news_add_caller(const char *path);

/* Null past the last. */
const char *news_caller(int index);

#endif
