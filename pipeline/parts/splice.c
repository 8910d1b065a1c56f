#include "splice.h"

#include "input/timeline.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdlib.h>

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN((*(const PartFrame *const *)a)->pts, (*(const PartFrame *const *)b)->pts);
}

static int order_part(Splice *splice, const PartRecord *record)
{
    PartFrame **sorted = av_calloc((size_t)record->frame_count, sizeof(PartFrame *));
    if (!sorted)
        return report_no_memory(splice->observer);
    for (int i = 0; i < record->frame_count; i++)
        sorted[i] = &record->frames[i];
    qsort(sorted, (size_t)record->frame_count, sizeof(PartFrame *), compare_times);
    for (int i = 0; i < record->frame_count; i++, splice->count++) {
        // Where time is counted in whole frames, two at a seam may have been rounded to one.
        if (splice->count)
            sorted[i]->pts =
                FFMAX(sorted[i]->pts, av_sat_add64(splice->shown[splice->count - 1], 1));
        splice->shown[splice->count] = sorted[i]->pts;
        splice->delay = FFMAX(splice->delay, (int)(sorted[i] - record->frames) - i);
    }
    av_free(sorted);
    return 0;
}

static int report_damage(const Splice *splice, int status)
{
    if (status == AVERROR(ENOMEM))
        return report_no_memory(splice->observer);
    const Part *part = &splice->set->parts[splice->part];
    return report_error(splice->observer, AVERROR_INVALIDDATA,
                        "%s is damaged; remove it, and make part %d/%d again", part->path,
                        part->record.number, part->record.count);
}

// The demuxer is not shown the record.
static int open_part(Splice *splice)
{
    const Part *part = &splice->set->parts[splice->part];
    avformat_close_input(&splice->file);
    Digest found;
    int status = digest_of_file(&found, part->path, part->record.video_bytes);
    if (status < 0 || strcmp(found.text, part->record.video.text) != 0)
        return report_damage(splice, status);
    AVDictionary *options = NULL;
    char *url = av_asprintf("subfile:file:%s", part->path);
    status = url ? av_dict_set_int(&options, "end", part->record.video_bytes, 0) : AVERROR(ENOMEM);
    if (status >= 0)
        status = av_dict_parse_string(&options,
                                      "ignore_editlist=1 protocol_whitelist=subfile,file "
                                      "format_whitelist=matroska,mov,nut,mpegts,avi",
                                      "=", " ", 0);
    if (status >= 0)
        status = avformat_open_input(&splice->file, url, NULL, &options);
    if (status >= 0 && splice->part == 0)
        status = avformat_find_stream_info(splice->file, NULL);
    av_dict_free(&options);
    av_free(url);
    return status < 0 || !splice->file->nb_streams ? report_damage(splice, status) : 0;
}

int splice_open(Splice *splice, PartSet *set, const BurnishObserver *observer)
{
    size_t count = 0;
    for (int i = 0; i < set->count; i++)
        count += (size_t)set->parts[i].record.frame_count;
    *splice = (Splice){set, observer, av_calloc(count, sizeof *splice->shown), .count = 0};
    int status = splice->shown ? 0 : report_no_memory(observer);
    for (int i = 0; i < set->count && status >= 0; i++)
        status = order_part(splice, &set->parts[i].record);
    // MPEG-2 lags even where no frame is out of order.
    const int64_t stated = FFMIN(set->parts[0].record.look.delay, splice->count - 1);
    splice->delay = (int)FFMAX(splice->delay, stated);
    return status < 0 ? status : open_part(splice);
}

void splice_close(Splice *splice)
{
    avformat_close_input(&splice->file);
    av_freep(&splice->shown);
}

static AVRational time_base_of(const Splice *splice)
{
    return splice->set->parts[0].record.time_base;
}

// A part's own decoding times begin before its first frame, where the part before it still runs.
static int64_t next_dts(const Splice *splice)
{
    const int64_t *shown = splice->shown;
    if (splice->taken >= splice->delay)
        return shown[splice->taken - splice->delay];
    return av_sat_sub64(shown[splice->taken], av_sat_sub64(shown[splice->delay], shown[0]));
}

int64_t splice_next_us(const Splice *splice)
{
    return splice->taken < splice->count ? to_microseconds(next_dts(splice), time_base_of(splice))
                                         : INT64_MAX;
}

int64_t splice_end_us(const Splice *splice)
{
    const PartRecord *last = &splice->set->parts[splice->set->count - 1].record;
    const PartFrame *frame = last->frames;
    while (frame->pts != splice->shown[splice->count - 1])
        frame++;
    return to_microseconds(av_sat_add64(frame->pts, frame->duration), last->time_base);
}

int splice_read(Splice *splice, AVPacket *packet)
{
    int status = 0;
    if (splice->taken_of_part == splice->set->parts[splice->part].record.frame_count) {
        splice->part++;
        splice->taken_of_part = 0;
        status = open_part(splice);
    }
    if (status < 0)
        return status;
    do {
        av_packet_unref(packet);
        status = av_read_frame(splice->file, packet);
    } while (status >= 0 && (packet->stream_index != 0 || !packet->size));
    if (status < 0 || (packet->flags & AV_PKT_FLAG_CORRUPT))
        return report_damage(splice, status);
    const PartFrame *frame = &splice->set->parts[splice->part].record.frames[splice->taken_of_part];
    packet->pts = frame->pts;
    packet->dts = next_dts(splice);
    packet->duration = frame->duration;
    packet->time_base = time_base_of(splice);
    packet->flags = frame->is_key ? AV_PKT_FLAG_KEY : 0;
    splice->taken++;
    splice->taken_of_part++;
    return 0;
}
