#include "history.h"

#include "tell.h"

#include <libavutil/imgutils.h>
#include <libavutil/mem.h>

enum {
    FEWEST_TAKES = 2
};

static void free_take(void *opaque, uint8_t *data)
{
    (void)opaque;
    av_frame_free(&((Take *)data)->frame);
    av_free(data);
}

// Takes over the frame.
static AVBufferRef *create_take(AVFrame *frame, BurnishReaderState state)
{
    const Take values = {.frame = frame,
                         .time_us = av_rescale_q(frame->pts, frame->time_base, AV_TIME_BASE_Q),
                         .arrival_us = state.arrival_us,
                         .picture = state.picture};
    uint8_t *take = av_memdup(&values, sizeof values);
    AVBufferRef *reference =
        take ? av_buffer_create(take, sizeof values, free_take, NULL, 0) : NULL;
    if (!reference) {
        av_frame_free(&frame);
        av_free(take);
    }
    return reference;
}

static void keep_newest(History *history, int count)
{
    while (history->end - history->first > count) {
        av_buffer_unref(&history->takes[history->first++ % HISTORY_LENGTH]);
        history->has_start = false;
    }
}

AVBufferRef *history_at(const History *history, int64_t number)
{
    return history->takes[number % HISTORY_LENGTH];
}

int64_t history_find(const History *history, int64_t time_us)
{
    int64_t number = history->end - 1;
    while (number >= history->first && take_in(history_at(history, number))->time_us > time_us)
        number--;
    return number;
}

int history_read(History *history)
{
    if (history->has_end)
        return AVERROR_EOF;
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return tell_no_memory(history->observer);
    const int status = burnish_reader_read(history->reader, frame, false);
    history->has_end = status == AVERROR_EOF;
    if (status < 0) {
        av_frame_free(&frame);
        return status;
    }
    const int bytes = av_image_get_buffer_size(frame->format, frame->width, frame->height, 1);
    history->affordable = (int)av_clip64(history->most_bytes / bytes, FEWEST_TAKES, HISTORY_LENGTH);
    keep_newest(history, FFMIN(history->wanted, history->affordable) - 1);
    AVBufferRef *take = create_take(frame, burnish_reader_state(history->reader));
    if (!take)
        return tell_no_memory(history->observer);
    history->takes[history->end++ % HISTORY_LENGTH] = take;
    return 0;
}

int history_seek(History *history, int64_t time_us)
{
    const int64_t start_us = burnish_reader_info(history->reader)->start_us;
    history_clear(history);
    history->has_start = time_us <= start_us;
    history->has_end = false;
    return burnish_reader_seek(history->reader, FFMAX(time_us, start_us));
}

void history_clear(History *history)
{
    keep_newest(history, 0);
}
