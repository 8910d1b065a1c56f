// A row of libavfilter's filters, set up for frames of one shape.
#ifndef BURNISH_HOST_GRAPH_H
#define BURNISH_HOST_GRAPH_H

#include "chain/link.h"

// The layouts in which the alpha leaves the row before a link, and comes back after it.
typedef struct AlphaBypass {
    bool is_used;
    enum AVPixelFormat fork, joint;
} AlphaBypass;

// What a graph is made from.
typedef struct GraphPlan {
    const AVFrame *frame;
    AVRational rate;
    const char *fixed; // a chain as text, in place of links
    const Link *links[BURNISH_MAX_FILTERS];
    AlphaBypass bypasses[BURNISH_MAX_FILTERS];
    int count;
    bool has_bypass;
    int64_t first_number; // what `n` in `enable` starts from
    bool is_trial;        // no filter writes its file
    bool restores_layout; // it ends by converting back to the frame's
} GraphPlan;

// Zeroed is closed.
typedef struct HostGraph {
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} HostGraph;

// In libavfilter's syntax, with the frames' shape. Free it with av_free().
char *graph_plan_text(const GraphPlan *plan);

// Results keep the frame's layout, unless a filter is there to change it. This reports nothing, and
// the graph is closed after a failure.
int host_graph_open(HostGraph *graph, const GraphPlan *plan);
int host_graph_open_as_planned(HostGraph *graph, const GraphPlan *plan); // in whatever layout
void host_graph_close(HostGraph *graph);

// That of the plan's link number `index`.
const AVFilterContext *host_graph_filter(const HostGraph *graph, const GraphPlan *plan, int index);

// The first link with which the plan's graph fails to open, or passes `test`, which may be NULL.
const Link *graph_plan_blame(const GraphPlan *plan, bool (*test)(const HostGraph *graph));

#endif
