/* The opening events of the graph API: running a plan, and the heuristics and building before it.
 */
#ifndef SHIM_PLAN_H
#define SHIM_PLAN_H

#include "call/call.h"

void describe_plan(const struct call *call, void *plan, const void *variant_pack);

/* Makes the call a selection, if the descriptor is heuristics or a plan. */
void plan_begin_selection(struct call *call, const void *descriptor);

/* After cudnnBackendFinalize. */
void plan_finalized(const struct call *call, const void *descriptor);

#endif
