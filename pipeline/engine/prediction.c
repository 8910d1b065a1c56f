// What a chain will give. libavfilter does not tell its filters' delays, so a trial shows them.
#include "engine.h"

#include <string.h>

enum {
    LONGEST_DELAY = 64
};

// The engine itself will give the warnings, when they are true of real frames.
static void pass_on_errors(void *opaque, BurnishLevel level, const char *text)
{
    const BurnishObserver *observer = opaque;
    if (level == BURNISH_ERROR)
        report_error(observer, 0, "%s", text);
}

static int make_blank(BurnishEngine *trial, AVFrame *blank, const AVFrame *like)
{
    int status = frame_copy_shape(blank, like, &trial->observer);
    if (status >= 0)
        status = frame_get_from_pool(blank, &trial->copies);
    if (status >= 0)
        memset(blank->buf[0]->data, 0, blank->buf[0]->size);
    return status;
}

static int await_first_result(BurnishEngine *trial, AVFrame *blank, AVFrame *result, int *delay)
{
    int status = AVERROR(EAGAIN);
    while (status == AVERROR(EAGAIN)) {
        const bool gives_up = trial->sent > LONGEST_DELAY;
        *delay = gives_up ? -1 : (int)trial->sent;
        engine_stamp(trial, blank);
        status = burnish_engine_send(trial, gives_up ? NULL : blank);
        if (status >= 0)
            status = engine_pull(trial, result, true);
    }
    if (status != AVERROR_EOF)
        return status;
    return report_error(&trial->observer, AVERROR(EINVAL),
                        "the chain drops %d blank frames in a row, so only a result can tell its "
                        "format",
                        LONGEST_DELAY + 1);
}

int burnish_engine_predict(const BurnishEngine *engine, const AVFrame *like,
                           BurnishPrediction *prediction)
{
    BurnishObserver observer = engine->observer;
    BurnishEngine *trial = NULL;
    AVFrame *blank = av_frame_alloc();
    AVFrame *result = av_frame_alloc();
    int delay = 0;
    int status = blank && result ? check_frame_shape("the frame", like, &observer)
                                 : report_no_memory(&observer);
    if (status >= 0)
        status = engine_open_trial(
            &trial, engine, &(BurnishObserver){.message = pass_on_errors, .opaque = &observer});
    if (status >= 0)
        status = make_blank(trial, blank, like);
    if (status >= 0)
        status = await_first_result(trial, blank, result, &delay);
    if (status >= 0)
        *prediction = (BurnishPrediction){result->format,
                                          result->width,
                                          result->height,
                                          result->sample_aspect_ratio,
                                          burnish_engine_frame_rate(trial),
                                          delay};
    av_frame_free(&blank);
    av_frame_free(&result);
    burnish_engine_close(&trial);
    return status;
}
