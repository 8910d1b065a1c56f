// The unpack filter's way back, on the host: from planes to NV12, P010, YUYV, packed RGB and the
// like. Unlike libswscale it is exact for all of them at any size, and writes only inside the rows.
#ifndef BURNISH_REPACK_H
#define BURNISH_REPACK_H

#include <libavutil/frame.h>
#include <stdbool.h>

bool repack_suits(enum AVPixelFormat packed, enum AVPixelFormat planar);

// The frames have one size.
void repack(AVFrame *packed, const AVFrame *planar);

#endif
