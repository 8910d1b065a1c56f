// Filters that steer by a coarse look at each frame: its colours in a grid of cells. One work-group
// then decides what to do, and nothing returns to the host.
#ifndef BURNISH_SURVEY_H
#define BURNISH_SURVEY_H

#include "histogram/roi.h"

enum {
    SURVEY_CELLS = 32, // along each side
    MEMORY_FLOATS = 4 * SURVEY_CELLS * SURVEY_CELLS,
    MEMORY_ROWS = 2, // for each field: the last survey's colours, and the filter's own
};

typedef struct SurveyPlan {
    const Roi *roi;
    bool is_first; // frame
    int fields;    // 2 surveys each field apart
    // A cell's `top` weighs its pixels by their brightness, squared this many times.
    cl_int squarings;
} SurveyPlan;

// A scratch plane, as cell.cl describes it.
Plane survey(Pass *pass, const Picture *picture, const SurveyPlan *plan);

extern const char cells_cl[], group_cl[], cut_cl[], cell_cl[], judge_cl[];

// `text` builds on judge.cl, and has a JUDGE_KERNEL.
#define JUDGE_SOURCE(name, text)                                                                   \
    {                                                                                              \
        name, {cells_cl, group_cl, cut_cl, cell_cl, judge_cl, text}, NULL                          \
    }

// Runs it for each field. It reads `before`, which may be NULL, and writes `memory` and `table`.
void judge(Pass *pass, const ProgramSource *source, const Plane *surveyed, const Plane *before,
           const Plane *memory, const Plane *table, cl_float4 knobs);

// Both steps, for a filter whose table is one for apply_gains(), of `side` by `side` cells.
void correct_gains(Pass *pass, const ProgramSource *source, const SurveyPlan *plan, int side,
                   cl_float4 knobs, FilterFrames *frames);

#endif
