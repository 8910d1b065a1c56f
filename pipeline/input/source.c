#include "source.h"

#include "engine/device_handle.h"
#include "field_probe.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/mem.h>

enum {
    MAX_WAITING_BYTES = 1 << 30,
    MOST_SHARED_THREADS = 16,
};

void item_free(Item *item)
{
    av_frame_free(&item->frame);
    av_packet_free(&item->packet);
}

int source_open(Source *source, const BurnishInputParams *params, AVIOInterruptCB interrupt,
                const BurnishObserver *observer)
{
    *source = (Source){.fields = params->fields,
                       .hardware = av_strdup(params->hwdec),
                       .cores = params->cores,
                       .frame_limit = params->frame_limit,
                       .furthest_us = INT64_MIN};
    const int status = demuxer_open(&source->demuxer, params, interrupt, observer);
    if (status < 0)
        return status;
    source->is_approaching = source->demuxer.skipped_us;
    source->has_passed_end = av_calloc(source->demuxer.known_streams, sizeof(bool));
    if (!source->has_passed_end || (params->hwdec && !source->hardware))
        return report_no_memory(observer);
    return source->fields ? 0 : probe_fields(&source->demuxer, params, &source->fields);
}

int source_frames_that_fit(const Source *source, int most)
{
    const AVCodecParameters *video = source->demuxer.video->codecpar;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(video->format);
    const int bits = format ? av_get_padded_bits_per_pixel(format) : 0;
    const int64_t bytes = (int64_t)video->width * video->height * bits / 8;
    return (int)av_clip64(MAX_WAITING_BYTES / FFMAX(bytes, 1), 1, most);
}

bool source_shares_cores(const Source *source)
{
    return source->cores > 0 && source->cores < av_cpu_count();
}

int source_threads(const Source *source)
{
    const int cores = av_cpu_count();
    // Threads wait for each other's frames, so a share of the cores takes twice as many.
    if (source_shares_cores(source))
        return source_frames_that_fit(source, FFMIN(2 * source->cores, MOST_SHARED_THREADS));
    const int threads = source_frames_that_fit(source, cores);
    return threads < cores ? threads : 0;
}

static bool is_watched(const Source *source)
{
    return source->feed && source->feed->is_watched;
}

int source_start(Source *source, const BurnishEngineParams *engine)
{
    Device *device = NULL;
    const int status = engine->device ? device_from_handle(engine->device, &device) : 0;
    if (status < 0)
        return status;
    host_pool_init(&source->pool, device, source->demuxer.observer);
    const DecoderParams params = {.fields = source->fields,
                                  .threads = source_threads(source),
                                  .is_prompt = is_watched(source) && source->demuxer.is_live,
                                  .allocate = device ? allocate_in_host_pool : NULL,
                                  .opaque = &source->pool,
                                  .hardware = source->hardware,
                                  .pool = &source->pool,
                                  .may_interleave = source->feeds_ring};
    return decoder_open(&source->decoder, &source->demuxer, &params);
}

void source_close(Source *source)
{
    packet_queue_free(&source->others);
    packet_queue_free(&source->approach.packets);
    av_freep(&source->has_passed_end);
    av_freep(&source->hardware);
    decoder_close(&source->decoder);
    copier_uninit(&source->copier);
    host_pool_uninit(&source->pool);
    demuxer_close(&source->demuxer);
    *source = (Source){0};
}

void source_restart(Source *source, int64_t target_us, int64_t end_us)
{
    packet_queue_free(&source->approach.packets);
    source->approach = (Approach){.target_us = target_us};
    source->demuxer.end_us = end_us;
    source->frame_limit = 0;
    source->video_ended = source->input_ended = false;
    source->is_approaching = source->has_sought = true;
}

int source_resume(Source *source, const AVPacket *key)
{
    decoder_rejoin(&source->decoder);
    packet_queue_free(&source->others);
    packet_queue_free(&source->approach.packets);
    source->approach = (Approach){.arrived = true};
    source->video_ended = source->input_ended = source->is_approaching = source->is_stopped = false;
    source->frames = 0;
    source->demuxer.damaged = 0;
    source->demuxer.missing_us = 0;
    source->furthest_us = packet_start_us(key);
    return packet_queue_add(&source->approach.packets, key, source->demuxer.observer);
}

void source_stop(Source *source)
{
    source->video_ended = source->is_stopped = true;
}

int64_t source_live_losses(const Source *source)
{
    const LiveStamp *stamp = &source->stamp;
    return stamp->missed + stamp->corrupt + stamp->dropped + source->decoder.flagged;
}

static int64_t video_end_us(const Source *source)
{
    return to_microseconds(source->decoder.next_pts, source->demuxer.video->time_base);
}

// Leaves `*packet` NULL if none is due.
static int take_due_packet(Source *source, AVPacket **packet)
{
    for (const AVPacket *next = NULL; (next = packet_queue_first(&source->others));) {
        if (source->frame_limit > 0 && !source->video_ended &&
            packet_latest_end_us(next) > video_end_us(source))
            break;
        *packet = packet_queue_take(&source->others);
        const int kept = cut_packet(&source->demuxer, *packet);
        if (kept > 0)
            break;
        source->has_passed_end[(*packet)->stream_index] =
            packet_start_us(*packet) >= source->demuxer.end_us;
        av_packet_free(packet);
        if (kept < 0)
            return report_no_memory(source->demuxer.observer);
    }
    return 0;
}

static bool awaits_other_streams(const Source *source)
{
    const Demuxer *demuxer = &source->demuxer;
    if (source->input_ended || source->is_stopped || is_watched(source) ||
        av_sat_sub64(source->furthest_us, INTERLEAVE_US) > source->demuxer.end_us)
        return false;
    for (unsigned i = 0; i < demuxer->known_streams; i++) {
        const enum AVMediaType type = demuxer->streams[i]->codecpar->codec_type;
        if ((type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE) &&
            !source->has_passed_end[i])
            return true;
    }
    return false;
}

static int route_video(Source *source, const AVPacket *packet)
{
    if (source->video_ended)
        return 0;
    if (source->demuxer.is_live && (!packet || packet_start_us(packet) < source->demuxer.end_us))
        source->stamp = live_stamp(&source->demuxer.live, packet);
    if (source->is_approaching || source->approach.packets.count)
        return approach_add(&source->approach, &source->demuxer, packet);
    return packet ? decoder_send(&source->decoder, packet) : 0;
}

static int read_packet(Source *source)
{
    Demuxer *demuxer = &source->demuxer;
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return report_no_memory(demuxer->observer);
    int status = source->feed ? feed_read(source->feed, packet) : demuxer_read(demuxer, packet);
    if (status >= 0 && packet->dts != AV_NOPTS_VALUE &&
        (packet->stream_index == demuxer->video->index ||
         demuxer->streams[packet->stream_index] == demuxer->sound))
        source->furthest_us =
            FFMAX(source->furthest_us, to_microseconds(packet->dts, packet->time_base));
    source->input_ended = status == AVERROR_EOF;
    if (source->input_ended)
        status = route_video(source, NULL);
    else if (status >= 0 && packet->stream_index == demuxer->video->index)
        status = route_video(source, packet);
    else if (status >= 0)
        status = packet_queue_add(&source->others, packet, demuxer->observer);
    av_packet_free(&packet);
    return status;
}

static int feed_decoder(Source *source)
{
    AVPacket *held = approach_take(&source->approach);
    if (!held && !source->input_ended)
        return read_packet(source);
    const int status = decoder_send(&source->decoder, held);
    av_packet_free(&held);
    return status;
}

static bool is_damaged(const Source *source)
{
    const Demuxer *demuxer = &source->demuxer;
    return !source->has_sought && (decoder_damage(&source->decoder) || demuxer->damaged ||
                                   demuxer->missing_us || source->stamp.corrupt);
}

// Returns AVERROR_EOF, unless damage is an error.
static int report_damage(const Source *source)
{
    const Demuxer *demuxer = &source->demuxer;
    const int64_t damaged = decoder_damage(&source->decoder) + source->stamp.corrupt;
    char text[256] = "";
    if (demuxer->missing_us)
        av_strlcatf(text, sizeof text, "it ends %.1f s early, ", (double)demuxer->missing_us / 1e6);
    if (demuxer->damaged)
        av_strlcatf(text, sizeof text, "%" PRId64 " unreadable place%s, ", demuxer->damaged,
                    demuxer->damaged == 1 ? "" : "s");
    av_strlcatf(text, sizeof text, "%" PRId64 " damaged frame%s, %" PRId64 " decoded", damaged,
                damaged == 1 ? "" : "s", source->frames);
    if (demuxer->strict)
        return report_error(demuxer->observer, AVERROR_INVALIDDATA,
                            "%s is damaged or cut off: %s; without --strict the rest is kept",
                            demuxer->name, text);
    report_warning(demuxer->observer,
                   demuxer->is_live ? "%s sent corrupt data, which was skipped: %s"
                                    : "%s is damaged or cut off: %s",
                   demuxer->name, text);
    return AVERROR_EOF;
}

static int finish(const Source *source)
{
    const Demuxer *demuxer = &source->demuxer;
    if (source->frames)
        return is_damaged(source) ? report_damage(source) : AVERROR_EOF;
    if (demuxer->is_live && source->input_ended)
        return demuxer->live.loss ? live_report_loss(demuxer) : AVERROR_EXIT;
    if (!decoder_damage(&source->decoder) && (demuxer->skipped_us || demuxer->end_us != INT64_MAX))
        return report_error(demuxer->observer, AVERROR(EINVAL),
                            "%s has no frame in the stretch that -ss, -t and -to choose",
                            demuxer->name);
    // FFmpeg refuses the very largest sizes itself, and then does not tell them.
    return report_error(demuxer->observer, AVERROR_INVALIDDATA,
                        "%s has no video frame that can be decoded: it is damaged, or past the "
                        "limit of %d megapixels",
                        demuxer->name, BURNISH_MAX_PIXELS / 1000000);
}

static void forget_damage(Source *source)
{
    decoder_forget_damage(&source->decoder);
    source->demuxer.damaged = 0;
}

// Whether the frame is inside the cut.
static bool count_frame(Source *source, const AVFrame *frame)
{
    Demuxer *demuxer = &source->demuxer;
    if (demuxer->skipped_us && frame->pts < 0) {
        // No damage so far reaches the output.
        forget_damage(source);
        return false;
    }
    if (demuxer->is_live && (frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT)))
        return false;
    // A live stream is joined anywhere, in the middle of a frame too.
    if (demuxer->is_live && !source->frames)
        forget_damage(source);
    source->is_approaching = false;
    source->video_ended =
        source->demuxer.end_us != INT64_MAX &&
        frame->pts >= av_rescale_q(source->demuxer.end_us, AV_TIME_BASE_Q, frame->time_base);
    if (source->video_ended)
        return false;
    if (++source->frames == source->frame_limit) {
        source->video_ended = true;
        source->demuxer.end_us = FFMIN(source->demuxer.end_us, video_end_us(source));
    }
    if (source->frames == 2 && demuxer->lacks_rate &&
        (demuxer->pictures.count || !source->decoder.codec->framerate.num))
        report_warning(demuxer->observer, "%s has no frame rate, so %g is assumed; set -framerate",
                       demuxer->name, av_q2d(demuxer->frame_rate));
    return true;
}

// A raw frame lies in its packet, and a camera's packet in a buffer that the driver wants back.
static int move_to_pool(Source *source, AVFrame *frame)
{
    const BurnishObserver *observer = source->demuxer.observer;
    if (!format_is_uploadable(frame->format)) {
        AVFrame *other_user = av_frame_clone(frame);
        const int status = other_user ? av_frame_make_writable(frame) : AVERROR(ENOMEM);
        av_frame_free(&other_user);
        return status < 0 ? report_no_memory(observer) : 0;
    }
    const int64_t start = clock_ns();
    AVFrame *copy = NULL;
    const int status = host_pool_get_like(&source->pool, &copy, frame, frame->format);
    if (status >= 0) {
        copier_run(&source->copier, copy, frame);
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    report_span(observer, BURNISH_WORK_HOST_COPY, start);
    return status;
}

static int finish_frame(Source *source, AVFrame *frame)
{
    const Demuxer *demuxer = &source->demuxer;
    if (demuxer->strict && is_damaged(source))
        return report_damage(source);
    if (!demuxer->is_live)
        return 0;
    if (is_watched(source) &&
        av_dict_set_int(&frame->metadata, ARRIVAL_TAG, source->stamp.arrival_us, 0) < 0)
        return report_no_memory(demuxer->observer);
    return source->decoder.codec->codec_id == AV_CODEC_ID_RAWVIDEO ? move_to_pool(source, frame)
                                                                   : 0;
}

// Leaves `*frame` NULL if the decoder had none to give.
static int advance_video(Source *source, AVFrame **frame)
{
    *frame = av_frame_alloc();
    if (!*frame)
        return report_no_memory(source->demuxer.observer);
    int status = decoder_receive(&source->decoder, *frame);
    if (status >= 0 && count_frame(source, *frame)) {
        status = finish_frame(source, *frame);
        if (status >= 0)
            return 0;
    }
    av_frame_free(frame);
    if (status == AVERROR(EAGAIN))
        status = feed_decoder(source);
    source->video_ended |= status == AVERROR_EOF;
    return status == AVERROR_EOF ? 0 : status;
}

// A live input that is cancelled comes to its end by itself, and what it has captured is kept.
static bool is_interrupted(const Source *source)
{
    if (source->feed && (source->feed->stopping || source->demuxer.is_live))
        return source->feed->stopping;
    return demuxer_is_cancelled(&source->demuxer);
}

int source_read(Source *source, Item *item)
{
    *item = (Item){0};
    int status = 0;
    while (status >= 0 && !item->frame) {
        status = is_interrupted(source) ? AVERROR_EXIT : take_due_packet(source, &item->packet);
        if (status < 0 || item->packet)
            break;
        if (!source->video_ended)
            status = advance_video(source, &item->frame);
        else
            status = awaits_other_streams(source) ? read_packet(source) : finish(source);
    }
    return status;
}
