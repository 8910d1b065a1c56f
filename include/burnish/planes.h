// Part of <burnish.h>: engines on pictures in your own memory, without AVFrame.
#ifndef BURNISH_PUBLIC_PLANES_H
#define BURNISH_PUBLIC_PLANES_H

#include <burnish/engine.h>

// The memory is used during a call only. It needs no alignment, and no byte outside the rows is
// touched.
typedef struct BurnishPlanes {
    enum AVPixelFormat format; // such as AV_PIX_FMT_YUV420P, AV_PIX_FMT_NV12 or AV_PIX_FMT_RGB24
    int width, height;
    uint8_t *data[4];
    int stride[4]; // bytes from a row to the next; 0 if they lie end to end, negative if upwards

    // By default YUV is limited and gray is full, and the matrix is BT.709 from 720p up and else
    // BT.601; but a result stays as the chain gives it, unless that is RGB.
    enum AVColorRange range;
    enum AVColorSpace matrix;
    bool is_interlaced, is_bottom_first; // of an input
} BurnishPlanes;

// These are burnish_engine_send(), _receive(), _filter() and _predict() with one copy each way.
// Pictures follow each other at the engine's frame rate, or at 25 a second.
//
// A result must have the size that the chain gives, and may lie where the input does. It may be
// packed as the input was, or have any other format, to which libswscale then converts.
int burnish_engine_send_planes(BurnishEngine *engine, const BurnishPlanes *planes);
int burnish_engine_receive_planes(BurnishEngine *engine, const BurnishPlanes *result, bool wait);
int burnish_engine_filter_planes(BurnishEngine *engine, const BurnishPlanes *planes,
                                 const BurnishPlanes *result);
int burnish_engine_predict_planes(const BurnishEngine *engine, const BurnishPlanes *like,
                                  BurnishPrediction *prediction);

#endif
