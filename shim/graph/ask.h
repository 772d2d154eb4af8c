/*
 * The one place where the shim calls cuDNN's getters. A program can take a configuration from
 * heuristics and run it without ever asking which engine it is, and then nothing else can tell.
 * These getters succeed on a finalised plan, and only a failure touches cuDNN's last error.
 */
#ifndef SHIM_ASK_H
#define SHIM_ASK_H

#include "call/call.h"

#define MAX_KNOBS 32 /* of one engine; real ones have up to about ten */

/* Asks for engine, knobs and workspace, into the plan's node. Not under LOCK_BACKEND. */
void ask_about_plan(const struct call *call, void *plan);

#endif
