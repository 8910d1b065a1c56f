// Size, layout and colour conversion on the host, through libswscale.
#ifndef BURNISH_CONVERTER_H
#define BURNISH_CONVERTER_H

#include "report.h"

#include <libavutil/frame.h>
#include <stdbool.h>

typedef struct FrameKind {
    int format, width, height, matrix, full_range;
} FrameKind;

// Zeroed is ready for use.
typedef struct Converter {
    struct SwsContext *scaler;
    FrameKind from, to;
} Converter;

FrameKind frame_kind(const AVFrame *frame);
bool frame_kinds_equal(FrameKind a, FrameKind b);

// Fills `target`, which has its buffers, and whose size, format and colour tags say what it wants.
int converter_run(Converter *converter, AVFrame *target, const AVFrame *source,
                  const BurnishObserver *observer);
void converter_uninit(Converter *converter);

#endif
