#include "engine_timing.h"

#include "engine.h"
#include "ring.h"

int engine_enable_all(BurnishEngine *engine)
{
    int status = 0;
    for (int i = 0; i < engine->chain.count && status >= 0; i++)
        if (av_dict_get(engine->chain.links[i].given, ENABLE_OPTION, NULL, 0))
            status = burnish_engine_set(engine, i, ENABLE_OPTION, "1");
    return status;
}

// Replaces the frame with the stage's first result, if it gives one.
static int pass_through(Stage *stage, AVFrame *frame, AVFrame *result)
{
    int status = stage->send(stage, frame);
    if (status >= 0)
        status = stage->receive(stage, result, true);
    if (status == AVERROR(EAGAIN) && (status = stage->send(stage, NULL)) >= 0)
        status = stage->receive(stage, result, true);
    if (status >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, result);
    }
    stage->restart(stage);
    return status == AVERROR_EOF ? 0 : status;
}

int engine_time_kernels(BurnishEngine *engine, const AVFrame *frame, int repeats, double *seconds)
{
    AVFrame *current = av_frame_clone(frame);
    int status = current ? 0 : report_no_memory(&engine->observer);
    *seconds = 0;
    for (int i = 0; i < engine->stage_count && status >= 0; i++) {
        Stage *stage = engine->stages[i];
        const AVRational rate = stage->input_rate = engine_rate_before(engine, i);
        double each = 0;
        status = stage->is_ring ? ring_time_kernels(stage, current, repeats, &each)
                                : pass_through(stage, current, engine->passing);
        *seconds +=
            engine->frame_rate.num ? each * av_q2d(rate) / av_q2d(engine->frame_rate) : each;
    }
    av_frame_free(&current);
    return status;
}
