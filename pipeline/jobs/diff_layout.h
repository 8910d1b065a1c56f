// Two frames of any formats, read row by row in one planar format that holds all of both.
#ifndef BURNISH_DIFF_LAYOUT_H
#define BURNISH_DIFF_LAYOUT_H

#include "engine/converter.h"

// Zeroed is ready for use.
typedef struct CommonLayout {
    enum AVPixelFormat format;
    enum AVPixelFormat opaque_format; // the same without alpha
    Converter unpackers[2], recoders[2];
} CommonLayout;

// Chooses the format for these frames. Those that common_row() cannot read, or whose codes mean
// something else than the other's, are replaced by converted ones.
int common_layout_settle(CommonLayout *layout, AVFrame *frames[2], const BurnishObserver *observer);
void common_layout_uninit(CommonLayout *layout);

// Row `y` of a component of the common format. `row` has room for the frame's width.
void common_row(const CommonLayout *layout, const AVFrame *frame, int component, int y,
                uint16_t *row);

// One of YUVRGBA.
char component_name(enum AVPixelFormat format, int component);

#endif
