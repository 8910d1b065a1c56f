// One frame in, and its result out, in one call.
#include "engine.h"

static int refuse(const BurnishEngine *engine, const char *reason)
{
    return report_error(&engine->observer, AVERROR(EINVAL),
                        "one call cannot give this frame's result, since %s; send and receive "
                        "instead",
                        reason);
}

// A result that stayed behind would be taken for the next frame's.
static int expect_no_more(BurnishEngine *engine)
{
    AVFrame *surplus = av_frame_alloc();
    const int status =
        surplus ? engine_pull(engine, surplus, true) : report_no_memory(&engine->observer);
    av_frame_free(&surplus);
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF)
        return 0;
    return status < 0 ? status : refuse(engine, "the chain makes several of it");
}

static int finish_as_still(BurnishEngine *engine, AVFrame *result)
{
    int status = burnish_engine_send(engine, NULL);
    if (status >= 0)
        status = engine_pull(engine, result, true);
    if (status < 0)
        return status == AVERROR_EOF ? refuse(engine, "the chain drops it") : status;
    status = expect_no_more(engine);
    if (engine->has_filtered_still && !engine->told_of_stills) {
        report_warning(&engine->observer,
                       "the chain has a delay, so one call takes each frame as a still; for a "
                       "clip, send and receive instead, and for stills, reset between them");
        engine->told_of_stills = true;
    }
    burnish_engine_reset(engine, engine->first_number + engine->sent);
    engine->has_filtered_still = true;
    return status;
}

int burnish_engine_filter(BurnishEngine *engine, const AVFrame *frame, AVFrame *result)
{
    if (!frame)
        return report_error(&engine->observer, AVERROR(EINVAL), "there is no frame to filter");
    if (engine->sent != engine->received)
        return refuse(engine, "earlier frames are under way");
    int status = burnish_engine_send(engine, frame);
    if (status < 0)
        return status;
    status = engine_pull(engine, result, true);
    if (status == AVERROR(EAGAIN))
        status = finish_as_still(engine, result);
    else if (status >= 0)
        status = expect_no_more(engine);
    if (status < 0)
        av_frame_unref(result);
    return status;
}
