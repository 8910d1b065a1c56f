// What libavfilter's filters do to the fields of interlaced frames without telling.
#ifndef BURNISH_HOST_FIELDS_H
#define BURNISH_HOST_FIELDS_H

#include "host_graph.h"

// The first link that scales the height of interlaced frames as a whole; NULL if none does.
const Link *fields_find_blender(const GraphPlan *plan, const HostGraph *graph);

// Whether even lines become odd ones, as when 486 lines are cropped to the middle 480.
bool fields_change_places(const GraphPlan *plan, const HostGraph *graph);

// Top first becomes bottom first, and the reverse.
void fields_swap_order(AVFrame *frame);

#endif
