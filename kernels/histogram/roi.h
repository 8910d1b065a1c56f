// The roi option: which part of a frame an automatic filter measures.
#ifndef BURNISH_ROI_H
#define BURNISH_ROI_H

#include "filter.h"

typedef struct Roi {
    char *text;
    bool finds_borders, is_rectangle;
    cl_int2 corner, size;
} Roi;

#define ROI_OPTION(Struct)                                                                         \
    FILTER_OPTION(Struct, roi.text, "roi", STRING, {.str = "auto"}, 0, 0,                          \
                  "what is measured: auto leaves out borders; full; or WIDTHxHEIGHT+X+Y")

int roi_parse(Roi *roi, const char *filter, const BurnishObserver *observer);

// The left, top, width and height of its part within the plane. Having none is an error on the
// first frame. Later that would end a job that is under way, so the whole plane stands in.
cl_int4 roi_in_frame(Pass *pass, const Roi *roi, const Plane *plane, bool is_first);

#endif
