// One frame as the window shows it.
#ifndef BURNISH_SHOT_H
#define BURNISH_SHOT_H

#include "history.h"

typedef struct Shot {
    AVFrame *result;   // BGR0, with its Take in `opaque_ref`; NULL for no shot
    AVFrame *original; // BGR0; NULL until someone compares
    int64_t serial;    // differs for each result
    // Its place in the input, and when it is due. They differ if the chain changes the speed.
    int64_t position_us, time_us;
    int64_t duration_us;
    int64_t latency_us; // through the chain
    int64_t request;    // the last cue before it
    bool is_first;      // after a cue, so it is shown at once
} Shot;

static inline const Take *shot_take(const Shot *shot)
{
    return take_in(shot->result->opaque_ref);
}

static inline void shot_free(Shot *shot)
{
    av_frame_free(&shot->result);
    av_frame_free(&shot->original);
}

static inline void shot_move(Shot *target, Shot *source)
{
    shot_free(target);
    *target = *source;
    *source = (Shot){0};
}

// In pixels as wide as they are high.
static inline int shown_width(const AVFrame *frame)
{
    const AVRational pixel = frame->sample_aspect_ratio;
    const int64_t width = pixel.num > 0 && pixel.den > 0
                              ? av_rescale(frame->width, pixel.num, pixel.den)
                              : frame->width;
    return (int)av_clip64(width, 1, 4L * BURNISH_MAX_SIDE);
}

// Passes one frame through an engine that has no chain and is `for_display`.
static inline int develop(BurnishEngine *engine, const AVFrame *frame, AVFrame *picture)
{
    const int status = burnish_engine_send(engine, frame);
    return status < 0 ? status : burnish_engine_receive(engine, picture, true);
}

#endif
