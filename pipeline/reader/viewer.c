#include "viewer.h"

#include "ffmpeg_compat.h"
#include "files/sequence.h"
#include "input/seek.h"

#include <libavutil/time.h>

enum {
    SOUND_RUN_UP_US = AV_TIME_BASE / 4, // a decoder needs what came just before
    LOOK_US = 50000,
    LOOKS_BETWEEN_TRIES = 5,
};

// An album goes on past a bad picture, and what an input says on opening need not be said again.
static void filter_message(void *opaque, BurnishLevel level, const char *text)
{
    const Viewer *viewer = opaque;
    if (viewer->is_waiting || (viewer->is_reopened && level == BURNISH_WARNING))
        return;
    viewer->observer.message(viewer->observer.opaque, viewer->album.count ? BURNISH_WARNING : level,
                             text);
}

static void pass_span(void *opaque, const BurnishSpan *span)
{
    const Viewer *viewer = opaque;
    viewer->observer.span(viewer->observer.opaque, span);
}

static int open_source(Viewer *viewer, const BurnishInputParams *params)
{
    const int status = source_open(viewer->source, params, viewer->interrupt, &viewer->filtered);
    // The newest frame of each segment would be a slide show.
    viewer->source->demuxer.is_live &= !viewer->source->demuxer.live.is_segmented;
    viewer->source->feed = viewer->album.count ? NULL : viewer->feed;
    return status < 0
               ? status
               : source_start(viewer->source, &(BurnishEngineParams){.device = viewer->device});
}

static void stop_reading(Viewer *viewer)
{
    listener_stop(&viewer->listener);
    feed_stop(viewer->feed);
    item_free(&viewer->ahead);
}

static int start_reading(Viewer *viewer, PacketQueue *first, int64_t time_us)
{
    Demuxer *demuxer = &viewer->source->demuxer;
    viewer->feed->position_us = time_us;
    const int status = feed_start(viewer->feed, demuxer, first, time_us - SOUND_RUN_UP_US);
    return status < 0 ? status : listener_start(&viewer->listener, demuxer, time_us);
}

static int reopen(Viewer *viewer)
{
    viewer->is_reopened = true;
    source_close(viewer->source);
    return open_source(viewer, &viewer->params);
}

static int copy_params(Viewer *viewer, const BurnishInputParams *input)
{
    BurnishInputParams *copy = &viewer->params;
    AVDictionary *options = NULL;
    const int status = av_dict_copy(&options, input->options, 0);
    *copy = *input;
    copy->more_paths = NULL;
    copy->options = options;
    copy->path = av_strdup(input->path);
    copy->format = av_strdup(input->format);
    copy->microphone = av_strdup(input->microphone);
    copy->hwdec = av_strdup(input->hwdec);
    viewer->info.name = input_name(input->path);
    return status < 0 || !copy->path || !viewer->info.name || (input->format && !copy->format) ||
                   (input->microphone && !copy->microphone) || (input->hwdec && !copy->hwdec)
               ? report_no_memory(&viewer->observer)
               : 0;
}

static int open_album(Viewer *viewer, const BurnishInputParams *input)
{
    const int status = list_inputs(&viewer->album, input, &viewer->observer);
    for (int i = 0; i < viewer->album.count && status >= 0; i++) {
        const char *path = viewer->album.paths[i];
        if (!local_file(path) || !has_picture_extension(path))
            return report_error(&viewer->observer, AVERROR(EINVAL),
                                "input %d is not a picture file; open videos one at a time", i + 1);
    }
    BurnishInputInfo *info = &viewer->info;
    info->is_album = info->is_seekable = true;
    info->picture_count = viewer->album.count;
    info->frame_rate = (AVRational){1, 1};
    info->duration_us = (int64_t)viewer->album.count * AV_TIME_BASE;
    return status;
}

static int open_clip(Viewer *viewer, const BurnishInputParams *input)
{
    const Demuxer *demuxer = &viewer->source->demuxer;
    int status = open_source(viewer, input);
    if (status < 0)
        return status;
    viewer->params.fields = viewer->source->fields;
    viewer->skipped_us = demuxer->skipped_us;
    viewer->opened_at_us = av_gettime_relative();
    status = start_reading(viewer, &(PacketQueue){0}, demuxer->origin_us);
    viewer->info = (BurnishInputInfo){
        .name = viewer->info.name,
        .start_us = demuxer->origin_us,
        .duration_us = demuxer->length_us,
        .frame_rate = demuxer->frame_rate,
        .picture_count = demuxer->pictures.count,
        .is_still = demuxer->is_still,
        .is_live = demuxer->is_live,
        .is_seekable = demuxer_is_seekable(demuxer),
        .has_sound = viewer->listener.transcoder,
    };
    return status;
}

int viewer_open(Viewer *viewer, Source *source, Feed *feed, const BurnishInputParams *input,
                const BurnishEngineParams *engine, AVIOInterruptCB interrupt)
{
    const BurnishObserver *observer = &engine->observer;
    *viewer = (Viewer){.source = source,
                       .feed = feed,
                       .device = engine->device,
                       .interrupt = interrupt,
                       .observer = *observer,
                       .filtered = {observer->message ? filter_message : NULL,
                                    observer->span ? pass_span : NULL, viewer},
                       .target_us = AV_NOPTS_VALUE};
    listener_init(&viewer->listener, feed);
    const int status = copy_params(viewer, input);
    if (status < 0)
        return status;
    return names_many(input) && !is_sequence(input) ? open_album(viewer, input)
                                                    : open_clip(viewer, input);
}

void viewer_close(Viewer *viewer)
{
    stop_reading(viewer);
    listener_uninit(&viewer->listener);
    source_close(viewer->source);
    file_list_free(&viewer->album);
    av_dict_free((AVDictionary **)&viewer->params.options);
    av_freep(&viewer->params.path);
    av_freep(&viewer->params.format);
    av_freep(&viewer->params.microphone);
    av_freep(&viewer->params.hwdec);
    av_freep(&viewer->info.name);
}

static int read_frame(Viewer *viewer, Item *item)
{
    int status = 0;
    while ((status = source_read(viewer->source, item)) >= 0 && !item->frame)
        item_free(item);
    return status;
}

// Leaves the item empty if the picture cannot be read.
static int read_picture(Viewer *viewer, int index, Item *item)
{
    int status = open_source(viewer, &(BurnishInputParams){.path = viewer->album.paths[index],
                                                           .fields = viewer->params.fields});
    if (status >= 0)
        status = read_frame(viewer, item);
    source_close(viewer->source);
    if (item->frame) {
        item->frame->pts = index;
        item->frame->time_base = (AVRational){1, 1};
        FRAME_DURATION(item->frame) = 1;
    }
    return viewer->feed->stopping ? AVERROR_EXIT : status == AVERROR_EXIT ? status : 0;
}

static int read_album(Viewer *viewer, Item *item)
{
    const bool has_sought = viewer->target_us != AV_NOPTS_VALUE;
    const bool is_first = has_sought || !viewer->next_picture;
    viewer->target_us = AV_NOPTS_VALUE;
    int status = 0;
    for (int i = has_sought ? viewer->next_picture++ : -1; i >= 0 && !item->frame && !status; i--)
        status = read_picture(viewer, i, item);
    while (viewer->next_picture < viewer->album.count && !item->frame && !status)
        status = read_picture(viewer, viewer->next_picture++, item);
    if (status < 0 || item->frame)
        return status;
    return is_first ? report_error(&viewer->observer, AVERROR_INVALIDDATA,
                                   "%s: none of the pictures can be read", viewer->info.name)
                    : AVERROR_EOF;
}

static int wait_for_return(Viewer *viewer)
{
    Demuxer *demuxer = &viewer->source->demuxer;
    report_warning(&viewer->observer, "%s %s; waiting for it to return", demuxer->name,
                   live_loss_text(&demuxer->live));
    viewer->is_waiting = true;
    stop_reading(viewer);
    viewer->former_losses += source_live_losses(viewer->source);
    source_close(viewer->source);
    int status = -1;
    for (int looks = 1; status < 0; looks++) {
        if (viewer->interrupt.callback(viewer->interrupt.opaque))
            return AVERROR_EOF;
        av_usleep(LOOK_US);
        if (looks % LOOKS_BETWEEN_TRIES == 0)
            status = reopen(viewer);
    }
    const int64_t time = FFMAX(av_gettime_relative() - viewer->opened_at_us, viewer->last_end_us);
    demuxer->shift_us += time;
    return start_reading(viewer, &(PacketQueue){0}, time);
}

static int read_live(Viewer *viewer, Item *item)
{
    const Demuxer *demuxer = &viewer->source->demuxer;
    int status = 0;
    while (status >= 0 && (status = read_frame(viewer, item)) < 0) {
        if (status == AVERROR_EXIT || !demuxer->live.loss)
            return viewer->is_waiting && status == AVERROR_EXIT ? AVERROR_EOF : status;
        // A job of a set length cannot wait, and an input that never began may be the wrong one.
        if (demuxer->is_cut || !viewer->last_end_us)
            return status == AVERROR_EOF ? live_report_loss(demuxer) : status;
        status = wait_for_return(viewer);
    }
    if (status < 0)
        return status;
    viewer->is_waiting = false;
    viewer->last_end_us =
        to_microseconds(item->frame->pts + FRAME_DURATION(item->frame), item->frame->time_base);
    return 0;
}

// Only the next frame tells that this one is still shown at the target.
static int read_to_target(Viewer *viewer, Item *item)
{
    int status = read_frame(viewer, item);
    while (status >= 0 && (status = read_frame(viewer, &viewer->ahead)) >= 0) {
        const AVFrame *next = viewer->ahead.frame;
        if (to_microseconds(next->pts, next->time_base) > viewer->target_us)
            break;
        FFSWAP(Item, *item, viewer->ahead);
        item_free(&viewer->ahead);
    }
    viewer->target_us = AV_NOPTS_VALUE;
    return status == AVERROR_EOF && item->frame ? 0 : status;
}

int viewer_read(Viewer *viewer, Item *item)
{
    *item = viewer->ahead;
    viewer->ahead = (Item){0};
    if (item->frame)
        return 0;
    if (viewer->album.count)
        return read_album(viewer, item);
    if (viewer->info.is_live)
        return read_live(viewer, item);
    return viewer->target_us == AV_NOPTS_VALUE ? read_frame(viewer, item)
                                               : read_to_target(viewer, item);
}

int viewer_seek(Viewer *viewer, int64_t time_us)
{
    Demuxer *demuxer = &viewer->source->demuxer;
    stop_reading(viewer);
    viewer->feed->stopping = false;
    viewer->target_us = FFMAX(to_microseconds(time_us, AV_TIME_BASE_Q), viewer->info.start_us);
    if (viewer->album.count) {
        viewer->next_picture =
            (int)FFMIN(viewer->target_us / AV_TIME_BASE, viewer->album.count - 1);
        return 0;
    }
    const int64_t end_us = demuxer->is_cut && demuxer->length_us
                               ? FFMIN(demuxer->end_us, demuxer->origin_us + demuxer->length_us)
                               : demuxer->end_us;
    viewer->target_us = FFMIN(viewer->target_us, end_us - 1);
    PacketQueue first = {0};
    const bool can_skip = viewer->source->frames || !demuxer_may_need_first_packet(demuxer);
    int status = can_skip ? seek_key_frame(demuxer, viewer->target_us, &first) : 0;
    if (status > 0) {
        decoder_restart(&viewer->source->decoder);
    } else if (!status) {
        packet_queue_free(&first);
        status = reopen(viewer);
    }
    if (status < 0)
        return status;
    source_restart(viewer->source, viewer->target_us, end_us);
    return start_reading(viewer, &first, viewer->target_us);
}

const char *viewer_picture_at(const Viewer *viewer, int64_t time_us)
{
    if (!viewer->info.picture_count)
        return NULL;
    const FileList *files =
        viewer->album.count ? &viewer->album : &viewer->source->demuxer.pictures;
    const int64_t index = av_rescale_q(time_us + viewer->skipped_us, AV_TIME_BASE_Q,
                                       av_inv_q(viewer->info.frame_rate));
    return files->paths[av_clip64(index, 0, files->count - 1)];
}
