#include "palette.h"

#include "engine/host_stage.h"

static void palette_graph(const AVFrame *frame, AVBPrint *graph)
{
    (void)frame;
    av_bprintf(graph,
               "split[picture][copy];[copy]palettegen[colours];[picture][colours]paletteuse");
}

int reduce_to_palette(AVFrame *frame, const BurnishObserver *observer)
{
    Stage *stage = NULL;
    const int64_t pts = frame->pts;
    const AVRational time_base = frame->time_base;
    int status = host_stage_open(&stage, palette_graph, observer);
    frame->pts = 0;
    if (status >= 0)
        status = stage->send(stage, frame);
    av_frame_unref(frame);
    // The palette is made once the stream has ended, and a stage has room for the end only after
    // it has been asked for a result.
    if (status >= 0)
        status = stage->receive(stage, frame, true);
    if (status == AVERROR(EAGAIN) && (status = stage->send(stage, NULL)) >= 0)
        status = stage->receive(stage, frame, true);
    frame->pts = pts;
    frame->time_base = time_base;
    if (stage)
        stage->close(stage);
    return status;
}
