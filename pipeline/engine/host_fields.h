// What libavfilter's filters do to the fields of interlaced frames without telling.
#ifndef BURNISH_HOST_FIELDS_H
#define BURNISH_HOST_FIELDS_H

#include "host_graph.h"

// The first link that scales the height of interlaced frames as a whole; NULL if none does.
const Link *fields_find_blender(const GraphPlan *plan, const HostGraph *graph);

typedef struct FieldSwaps {
    bool order;  // even lines become odd ones, as when 486 lines are cropped to the middle 480
    bool chroma; // each field gets the other's chroma, as when 4:2:0 moves by 2 lines
} FieldSwaps;

FieldSwaps fields_find_swaps(const GraphPlan *plan, const HostGraph *graph);

// Top first becomes bottom first, and the reverse.
void fields_swap_order(AVFrame *frame);

// Gives each field of an interlaced 4:2:0 frame the chroma of the other, in buffers of its own.
int fields_swap_chroma(AVFrame *frame);

#endif
