// Warnings of what libavfilter's filters do to a clip behind the user's back. Each comes once.
#ifndef BURNISH_HOST_ADVICE_H
#define BURNISH_HOST_ADVICE_H

#include "host_graph.h"

// The times of some frames, in seconds. Zeroed, it has seen none.
typedef struct Extent {
    int64_t count;
    double start, end, last_start, last_duration;
} Extent;

typedef struct Advice {
    const BurnishObserver *observer;
    Extent input, output;
    bool told_of_depth, told_of_fields, told_of_duration, told_of_drops;
} Advice;

void extent_add(Extent *extent, const AVFrame *frame);

void advise_on_graph(Advice *advice, const GraphPlan *plan, const HostGraph *graph);

// After each result of a clip that has sound, and at its end.
void advise_on_duration(Advice *advice, const Link *links, int count, bool has_ended);

// Whether a filter has given the result no time, or none after the last one's.
bool drops_as_untimely(Advice *advice, const Link *links, int count, const AVFrame *result);

#endif
