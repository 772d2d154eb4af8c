/* A plan that the program restores from JSON comes with no setters, so its text is read instead. */
#ifndef SHIM_RESTORE_H
#define SHIM_RESTORE_H

#include "graph/node.h"

/* Gives the plan's node the engine, knobs and graph that can be made out. Under LOCK_BACKEND. */
void restore_plan(struct node *plan, const char *text, size_t size);

#endif
