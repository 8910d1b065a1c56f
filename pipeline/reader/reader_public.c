// The reader of <burnish.h>: one that is watched, and so can seek and skip.
#include "reader_private.h"

#include <libavutil/mem.h>

static int open_viewer(BurnishReader *reader, const BurnishInputParams *input,
                       const BurnishEngineParams *engine)
{
    reader->viewer = av_malloc(sizeof *reader->viewer);
    if (!reader->viewer)
        return report_no_memory(&reader->observer);
    int status = viewer_open(reader->viewer, &reader->source, &reader->feed, input, engine,
                             reader_interrupt(reader));
    reader->is_live = reader->viewer->info.is_live;
    if (status >= 0)
        status = reader_open_engine(reader, engine);
    return status < 0 ? status : reader_start_workers(reader);
}

int burnish_reader_open(BurnishReader **reader, const BurnishInputParams *input,
                        const BurnishEngineParams *engine)
{
    int status = reader_create(reader, input, &engine->observer, true);
    if (status >= 0)
        status = open_viewer(*reader, input, engine);
    if (status < 0)
        burnish_reader_close(reader);
    return status;
}

const BurnishInputInfo *burnish_reader_info(const BurnishReader *reader)
{
    return &reader->viewer->info;
}

int burnish_reader_read(BurnishReader *reader, AVFrame *frame, bool wait)
{
    av_frame_unref(frame);
    Item item;
    const int status = reader_next(reader, &item, wait);
    if (status < 0)
        return status;
    av_frame_move_ref(frame, item.frame);
    item_free(&item);
    const int64_t time_us = to_microseconds(frame->pts, frame->time_base);
    const AVDictionaryEntry *arrival = av_dict_get(frame->metadata, ARRIVAL_TAG, NULL, 0);
    reader->feed.position_us = time_us;
    reader->state.arrival_us = arrival ? strtoll(arrival->value, NULL, 10) : 0;
    reader->state.picture = viewer_picture_at(reader->viewer, time_us);
    return 0;
}

int burnish_reader_seek(BurnishReader *reader, int64_t time_us)
{
    const BurnishInputInfo *info = burnish_reader_info(reader);
    if (!info->is_seekable)
        return report_error(&reader->observer, AVERROR(ESPIPE), "%s can only be read straight on",
                            info->name);
    reader_stop_workers(reader);
    const int status = viewer_seek(reader->viewer, time_us);
    if (status < 0)
        return status;
    burnish_engine_reset(
        reader->engine, av_rescale_q_rnd(reader->viewer->target_us - info->start_us, AV_TIME_BASE_Q,
                                         av_inv_q(info->frame_rate), AV_ROUND_NEAR_INF));
    return reader_start_workers(reader);
}

int burnish_reader_read_sound(BurnishReader *reader, BurnishSound *sound)
{
    return listener_read(&reader->viewer->listener, sound);
}
