#include "host_run.h"

#include <libavutil/avstring.h>

void run_keep_warning(void *opaque, BurnishLevel level, const char *text)
{
    Run *run = opaque;
    if (level == BURNISH_ERROR)
        fail_msg("%s: %s", run->chain, text);
    run->warnings++;
    av_strlcpy(run->warning, text, sizeof run->warning);
}

AVFrame *run_make_input(const Run *run, int number)
{
    static const int codes[] = {140, 90, 170, 255};
    AVFrame *frame = av_frame_alloc();
    frame->format = run->format;
    frame->width = run->width ? run->width : 32;
    frame->height = run->height ? run->height : 24;
    assert_int_equal(av_frame_get_buffer(frame, 0), 0);
    for (int plane = 0; plane < av_pix_fmt_count_planes(run->format); plane++) {
        for (size_t i = 0; i < (size_t)frame->linesize[plane] * (size_t)plane_height(frame, plane);
             i++) {
            const int code = codes[plane] << (depth_of(frame) - 8);
            frame->data[plane][i] = (uint8_t)(depth_of(frame) > 8 && i % 2 ? code >> 8 : code);
        }
    }
    frame->colorspace = run->matrix ? run->matrix : AVCOL_SPC_UNSPECIFIED;
    frame->color_range = run->is_full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_UNSPECIFIED;
    frame_set_field_order(frame, run->order ? run->order : AV_FIELD_PROGRESSIVE);
    frame->time_base = (AVRational){1, RATE};
    frame->pts = number;
    FRAME_DURATION(frame) = 1;
    return frame;
}

BurnishEngine *run_open(Run *run)
{
    BurnishEngine *engine = NULL;
    const BurnishEngineParams params = {.chain = run->chain,
                                        .frame_rate = {RATE, 1},
                                        .has_sound = run->has_sound,
                                        .observer = {run_keep_warning, NULL, run}};
    assert_int_equal(burnish_engine_open(&engine, &params), 0);
    for (int i = 0; i < FRAMES; i++)
        run->inputs[i] = run_make_input(run, i);
    return engine;
}

void run_perform(Run *run)
{
    BurnishEngine *engine = run_open(run);
    run->count = run_engine(engine, run->inputs, FRAMES, run->results, MOST_RESULTS);
    run->rate = burnish_engine_frame_rate(engine);
    burnish_engine_close(&engine);
}

void run_finish(Run *run)
{
    free_frames(run->inputs, FRAMES);
    free_frames(run->results, run->count);
}
