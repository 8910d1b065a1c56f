#include "reel.h"

#include "ffmpeg_compat.h"

int reel_period(const Reel *reel)
{
    return FFMAX(2 * reel->count - 2, 1);
}

AVFrame *reel_frame(const Reel *reel, int64_t number)
{
    const int period = reel_period(reel);
    const int place = (int)(number % period);
    return reel->frames[FFMIN(place, period - place)];
}

void reel_stamp(const Reel *reel, AVFrame *frame)
{
    frame->pts = reel->played * FFMAX(FRAME_DURATION(reel->frames[0]), 1);
}

void reel_free(Reel *reel)
{
    for (int i = 0; i < reel->count; i++)
        av_frame_free(&reel->frames[i]);
    *reel = (Reel){0};
}
