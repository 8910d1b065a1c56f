// Engines on the caller's own memory.
#include "engine.h"
#include "ffmpeg_compat.h"
#include "repack.h"

#include <libavutil/imgutils.h>

// The frame owns no memory, and is NULL if there is none for it.
static AVFrame *view_planes(const BurnishPlanes *planes)
{
    AVFrame *view = av_frame_alloc();
    if (!view)
        return NULL;
    view->format = planes->format;
    view->width = planes->width;
    view->height = planes->height;
    view->color_range = planes->range;
    view->colorspace = planes->matrix ? planes->matrix : AVCOL_SPC_UNSPECIFIED;
    if (planes->is_interlaced)
        frame_set_field_order(view, planes->is_bottom_first ? AV_FIELD_BB : AV_FIELD_TT);
    frame_retag_range(view);
    av_image_fill_linesizes(view->linesize, view->format, FFMAX(view->width, 0));
    for (int i = 0; i < MAX_PLANES; i++) {
        view->data[i] = planes->data[i];
        if (planes->stride[i])
            view->linesize[i] = planes->stride[i];
    }
    return view;
}

static AVFrame *view_input(const BurnishEngine *engine, const BurnishPlanes *planes)
{
    AVFrame *view = view_planes(planes);
    if (view)
        engine_stamp(engine, view);
    return view;
}

static int check_target(const BurnishEngine *engine, const AVFrame *target)
{
    return check_frame_planes("the result", target, &engine->observer);
}

// libswscale may write past the ends of rows, so it gets memory of ours.
static int convert(BurnishEngine *engine, AVFrame *target, const AVFrame *result)
{
    AVFrame *converted = av_frame_alloc();
    if (!converted)
        return report_no_memory(&engine->observer);
    const int64_t start = clock_ns();
    int status = frame_copy_shape(converted, target, &engine->observer);
    if (status >= 0)
        status = frame_get_from_pool(converted, &engine->converted);
    if (status >= 0)
        status = converter_run(&engine->converter, converted, result, &engine->observer);
    if (status >= 0)
        status = av_frame_copy(target, converted);
    report_span(&engine->observer, BURNISH_WORK_CONVERT, start);
    av_frame_free(&converted);
    return status;
}

// Gray with alpha is filtered as RGB, and its numbers stay as they were.
static bool means_the_same(const AVFrame *packed, const AVFrame *planar)
{
    return frame_matrix(planar) == AVCOL_SPC_RGB ||
           (frame_matrix(packed) == frame_matrix(planar) &&
            frame_is_full_range(packed) == frame_is_full_range(planar));
}

static int deliver(BurnishEngine *engine, AVFrame *target, AVFrame *result)
{
    if (target->width != result->width || target->height != result->height)
        return report_error(&engine->observer, AVERROR(EINVAL),
                            "the chain gives %dx%d, and the result's planes are %dx%d; "
                            "burnish_engine_predict_planes() tells the size",
                            result->width, result->height, target->width, target->height);
    frame_retag_range(result);
    if (frame_matrix(result) != AVCOL_SPC_RGB) {
        if (target->color_range == AVCOL_RANGE_UNSPECIFIED)
            target->color_range = result->color_range;
        if (target->colorspace == AVCOL_SPC_UNSPECIFIED)
            target->colorspace = result->colorspace;
    }
    if (frame_kinds_equal(frame_kind(target), frame_kind(result)))
        return av_frame_copy(target, result);
    if (!repack_suits(target->format, result->format) || !means_the_same(target, result))
        return convert(engine, target, result);
    repack(target, result);
    return 0;
}

int burnish_engine_send_planes(BurnishEngine *engine, const BurnishPlanes *planes)
{
    if (!planes)
        return burnish_engine_send(engine, NULL);
    AVFrame *view = view_input(engine, planes);
    const int status =
        view ? burnish_engine_send(engine, view) : report_no_memory(&engine->observer);
    av_frame_free(&view);
    return status;
}

int burnish_engine_receive_planes(BurnishEngine *engine, const BurnishPlanes *result, bool wait)
{
    AVFrame *target = view_planes(result);
    AVFrame *frame = av_frame_alloc();
    int status =
        target && frame ? check_target(engine, target) : report_no_memory(&engine->observer);
    if (status >= 0)
        status = burnish_engine_receive(engine, frame, wait);
    if (status >= 0)
        status = deliver(engine, target, frame);
    av_frame_free(&target);
    av_frame_free(&frame);
    return status;
}

int burnish_engine_filter_planes(BurnishEngine *engine, const BurnishPlanes *planes,
                                 const BurnishPlanes *result)
{
    AVFrame *target = view_planes(result);
    AVFrame *frame = view_input(engine, planes);
    int status =
        target && frame ? check_target(engine, target) : report_no_memory(&engine->observer);
    if (status >= 0)
        status = burnish_engine_filter(engine, frame, frame);
    if (status >= 0)
        status = deliver(engine, target, frame);
    av_frame_free(&target);
    av_frame_free(&frame);
    return status;
}

int burnish_engine_predict_planes(const BurnishEngine *engine, const BurnishPlanes *like,
                                  BurnishPrediction *prediction)
{
    AVFrame *view = view_planes(like);
    const int status = view ? burnish_engine_predict(engine, view, prediction)
                            : report_no_memory(&engine->observer);
    av_frame_free(&view);
    return status;
}
