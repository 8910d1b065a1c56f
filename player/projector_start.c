// What a projector's thread opens, and where the messages of those go.
#include "projector_private.h"

#include <libavutil/avstring.h>

// For a stream's decoded frames, and for those of all streams together.
#define HISTORY_BYTES (INT64_C(1) << 30)
#define ALL_HISTORIES_BYTES (INT64_C(2) << 30)

static bool is_cancelled(void *opaque)
{
    Projector *self = opaque;
    const BurnishInputParams *input = &self->params.input;
    return self->is_over || (input->cancelled && input->cancelled(input->opaque));
}

static void hear_chain(void *opaque, BurnishLevel level, const char *text)
{
    Projector *self = opaque;
    Journal *shared = self->params.chain_journal;
    const Activity activity = self->activity;
    if (activity == TUNING)
        av_strlcpy(self->refusal, text, sizeof self->refusal);
    else if (activity == RUNNING)
        tell(&self->params.journal->observer, level, "%s", text);
    else if (journal_show(shared, TONE_ERROR, true, "%s", text))
        tell(&shared->outer, level, "%s", text);
}

static void hear_span(void *opaque, const BurnishSpan *span)
{
    Journal *journal = ((Projector *)opaque)->params.journal;
    journal->observer.span(journal, span);
}

static int open_engines(Projector *self, const BurnishInputInfo *info)
{
    BurnishEngineParams params = self->params.engine;
    params.for_display = true;
    params.frame_rate = info->frame_rate;
    params.has_sound = info->has_sound;
    params.observer = (BurnishObserver){hear_chain, hear_span, self};
    // One frame is under way at a time, so more queues would only take memory.
    params.queues = FFMAX(params.queues, 1);
    const int status = burnish_engine_open(&self->engine, &params);
    params.chain = NULL;
    params.observer.span = NULL;
    return status < 0 ? status : burnish_engine_open(&self->plain_engine, &params);
}

int projector_start(Projector *self)
{
    const BurnishObserver *observer = &self->params.journal->observer;
    const BurnishEngineParams decoding = {.device = self->params.engine.device,
                                          .observer = *observer};
    BurnishInputParams input = self->params.input;
    input.cancelled = is_cancelled;
    input.opaque = self;
    int status = burnish_reader_open(&self->reader, &input, &decoding);
    if (status >= 0)
        status = open_engines(self, burnish_reader_info(self->reader));
    if (status >= 0)
        runner_init(&self->runner, self->reader, self->engine,
                    FFMIN(HISTORY_BYTES, ALL_HISTORIES_BYTES / self->params.streams), observer);
    return status;
}
