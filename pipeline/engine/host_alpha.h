// Carrying the alpha past those of libavfilter's filters that have no layout with it.
#ifndef BURNISH_HOST_ALPHA_H
#define BURNISH_HOST_ALPHA_H

#include "host_graph.h"

// Whether the graph has alpha in some places only.
bool alpha_may_be_lost(const GraphPlan *plan, const HostGraph *graph);

// Gives the plan a bypass around each such filter, or refuses one whose results the alpha would not
// fit.
int alpha_plan_bypasses(GraphPlan *plan, const BurnishObserver *observer);

// What stands before and after the plan's link number `index`.
void alpha_print_fork(const GraphPlan *plan, int index, AVBPrint *text);
void alpha_print_join(const GraphPlan *plan, int index, AVBPrint *text);

#endif
