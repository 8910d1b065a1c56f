#include "frame_index.h"

#include "cut.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MOST_REORDERED = 32,
    // H.264 withholds the last frames of a stream that was joined just before them.
    LAST_KEY_MARGIN = 2 * MOST_REORDERED,
    MOST_FRAMES = 1 << 26,
    SAMPLES_OF_A_PACKET = 32,
    SAMPLE_BYTES = 64,
    PICTURES_READ = 8,
};

int times_before(const Times *times, int64_t time)
{
    int low = 0;
    for (int high = times->count; low < high;) {
        const int middle = low + (high - low) / 2;
        if (times->items[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Gives how many it had to go before.
static int insert(Times *times, int64_t time)
{
    if (!av_dynarray2_add((void **)&times->items, &times->count, sizeof time, NULL))
        return AVERROR(ENOMEM);
    int place = times->count - 1;
    for (; place > 0 && times->items[place - 1] >= time; place--)
        times->items[place] = times->items[place - 1];
    times->items[place] = time;
    const bool is_taken = place + 1 < times->count && times->items[place + 1] == time;
    return is_taken ? INT_MAX : times->count - 1 - place;
}

static int add_frame(FrameIndex *index, const Demuxer *demuxer, const AVPacket *packet)
{
    if (packet->pts == AV_NOPTS_VALUE)
        index->obstacle = "does not state the time of every frame";
    else if (has_lasting_effect(demuxer, packet))
        index->obstacle = "has a palette or settings that only earlier frames carry";
    else if (index->frames.count == MOST_FRAMES)
        index->obstacle = "has too many frames";
    if (index->obstacle)
        return 0;
    const int64_t start = packet_start_us(packet);
    const bool is_shown = !(packet->flags & AV_PKT_FLAG_DISCARD) && start < demuxer->end_us &&
                          (start >= 0 || !demuxer->skipped_us);
    const int passed = is_shown ? insert(&index->frames, packet->pts) : 0;
    const int keys_passed = packet->flags & AV_PKT_FLAG_KEY ? insert(&index->keys, packet->pts) : 0;
    if (passed > MOST_REORDERED || keys_passed > 0)
        index->obstacle = "has frames whose times repeat or go back";
    return passed < 0 || keys_passed < 0 ? report_no_memory(demuxer->observer) : 0;
}

// Samples are enough to tell inputs apart, and leave the pass as fast as the disk.
static void add_to_fingerprint(Digester *digester, const AVPacket *packet)
{
    digester_add_number(digester, packet->pts);
    digester_add_number(digester, packet->size);
    const int step = FFMAX(packet->size / SAMPLES_OF_A_PACKET, SAMPLE_BYTES);
    for (int64_t at = 0; at < packet->size; at += step)
        digester_add(digester, packet->data + at, (size_t)FFMIN(packet->size - at, SAMPLE_BYTES));
}

static int read_packets(FrameIndex *index, Demuxer *demuxer, Digester *digester, AVPacket *packet)
{
    int status = 0;
    while (status >= 0 && !index->obstacle) {
        av_packet_unref(packet);
        status = demuxer_is_cancelled(demuxer) ? AVERROR_EXIT : demuxer_read(demuxer, packet);
        if (status < 0 || packet->stream_index != demuxer->video->index || !packet->size)
            continue;
        if (packet->dts != AV_NOPTS_VALUE &&
            to_microseconds(packet->dts, packet->time_base) >= demuxer->end_us)
            break;
        add_to_fingerprint(digester, packet);
        status = add_frame(index, demuxer, packet);
    }
    return status == AVERROR_EOF ? 0 : status;
}

// Reading every scan of a film would take as long as filtering it.
static int list_pictures(FrameIndex *index, Demuxer *demuxer, Digester *digester, AVPacket *packet)
{
    const int first = demuxer->next_picture;
    const int count = demuxer->pictures.count;
    int status = 0;
    *packet = (AVPacket){.flags = AV_PKT_FLAG_KEY, .time_base = demuxer->video->time_base};
    for (int i = first; i < count && status >= 0; i++) {
        struct stat about;
        const char *path = demuxer->pictures.paths[i];
        digester_add_number(digester, stat(path, &about) == 0 ? about.st_size : 0);
        if ((i - first) % (count / PICTURES_READ + 1) == 0)
            digester_add_file(digester, path);
        packet->pts = i - first;
        status = add_frame(index, demuxer, packet);
    }
    return status;
}

static const char *obstacle_of(const Demuxer *demuxer)
{
    if (demuxer->is_still)
        return "is a single picture";
    // In others, such as GIF, a key frame is no fresh start.
    const char *codec = avcodec_get_name(demuxer->video->codecpar->codec_id);
    if (!demuxer->pictures.count && !demuxer_is_intra_only(demuxer) &&
        !av_match_name(codec, "h264,hevc,vp8,vp9,av1,mpeg1video,mpeg2video,mpeg4,vc1,ffv1"))
        return "has a codec that is not known to be safe to cut";
    return NULL;
}

int frame_index_read(FrameIndex *index, Demuxer *demuxer)
{
    *index = (FrameIndex){.obstacle = obstacle_of(demuxer)};
    Digester digester;
    AVPacket *packet = av_packet_alloc();
    int status = digester_init(&digester) < 0 || !packet ? AVERROR(ENOMEM) : 0;
    if (status < 0)
        report_no_memory(demuxer->observer);
    else if (!index->obstacle)
        status = (demuxer->pictures.count ? list_pictures : read_packets)(index, demuxer, &digester,
                                                                          packet);
    av_packet_free(&packet);
    index->fingerprint = digester_finish(&digester);
    index->can_seek = !demuxer->timeline.was_reset;
    index->is_damaged = demuxer->damaged;
    if (index->frames.count && demuxer->video->codecpar->codec_id == AV_CODEC_ID_H264 &&
        demuxer->video->codecpar->video_delay)
        index->keys.count = times_before(
            &index->keys, index->frames.items[FFMAX(index->frames.count - LAST_KEY_MARGIN, 0)]);
    return status;
}

void frame_index_free(FrameIndex *index)
{
    av_freep(&index->frames.items);
    av_freep(&index->keys.items);
}
