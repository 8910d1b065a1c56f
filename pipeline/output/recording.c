#include "recording.h"

#include "container.h"
#include "encoded_shape.h"

#include <inttypes.h>
#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/pixdesc.h>

enum {
    HELD_BACK_US = AV_TIME_BASE / 4,
    LONGEST_WAIT_US = 2 * AV_TIME_BASE,
    // What a modest core encodes in a second with x264's preset, with time left for the rest.
    VERYFAST_PIXELS = 8000000,
    SUPERFAST_PIXELS = 14000000,
};

int recording_prepare_muxer(AVFormatContext *output, AVDictionary **options)
{
    output->flush_packets = 1;
    output->max_interleave_delta = HELD_BACK_US;
    if (av_match_name(output->oformat->name, "matroska,webm"))
        return av_dict_set_int(options, "cluster_time_limit", HELD_BACK_US / 1000, 0);
    if (!container_is_quicktime(output->oformat))
        return 0;
    const int status = av_dict_set_int(options, "frag_duration", HELD_BACK_US, 0);
    return status < 0 ? status : av_dict_set(options, "movflags", "+delay_moov", AV_DICT_APPEND);
}

// MP4 writes nothing until every track has begun, and a camera may announce sound that never comes.
int recording_follow(AVFormatContext *output, int64_t frame, AVRational rate)
{
    const bool is_due = frame == av_rescale_q(LONGEST_WAIT_US, AV_TIME_BASE_Q, av_inv_q(rate));
    return is_due && container_is_quicktime(output->oformat) ? av_write_frame(output, NULL) : 0;
}

int recording_add_encoder_options(AVDictionary **options, const AVCodec *encoder,
                                  const AVFrame *frame, AVRational rate)
{
    const double load = av_q2d(rate) * frame->width * frame->height / av_cpu_count();
    const char *defaults = "";
    if (av_match_name(encoder->name, "libvpx,libvpx-vp9"))
        defaults = "deadline=realtime,cpu-used=8,lag-in-frames=0";
    else if (av_match_name(encoder->name, "libx265"))
        defaults = "tune=zerolatency,preset=ultrafast";
    else if (av_match_name(encoder->name, "libx264,libx264rgb"))
        defaults = load < VERYFAST_PIXELS    ? "tune=zerolatency,preset=veryfast"
                   : load < SUPERFAST_PIXELS ? "tune=zerolatency,preset=superfast"
                                             : "tune=zerolatency,preset=ultrafast";
    return av_dict_parse_string(options, defaults, "=", ",", AV_DICT_DONT_OVERWRITE);
}

// Nobody chose a camera's 4:2:2, and browsers and phones refuse it.
enum AVPixelFormat recording_pixel_format(const AVOutputFormat *container, const AVCodec *encoder,
                                          const AVFrame *frame)
{
    const bool is_shared =
        container_is_quicktime(container) || av_match_name(container->name, "webm,flv,mpegts");
    return is_shared && encoder_is_for_delivery(encoder) &&
                   av_pix_fmt_desc_get(frame->format)->comp[0].depth <= 8
               ? AV_PIX_FMT_YUV420P
               : AV_PIX_FMT_NONE;
}

void recording_announce(const Demuxer *input, const AVOutputFormat *container,
                        const BurnishOutputParams *params)
{
    if (!input->sound && !params->no_audio && container->audio_codec != AV_CODEC_ID_NONE &&
        !av_match_name(container->name, "null"))
        report_warning(input->observer,
                       "%s is recorded without sound; --mic default adds the microphone",
                       input->name);
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

int recording_conclude(const Source *source)
{
    const Demuxer *input = &source->demuxer;
    const LiveStamp *counts = &source->stamp;
    if (counts->missed > 0)
        report_warning(input->observer,
                       "%s did not deliver %" PRId64 " frame%s; poor light or a busy USB port "
                       "slows a camera",
                       input->name, counts->missed, plural(counts->missed));
    if (counts->dropped)
        report_warning(input->observer,
                       "%s: %" PRId64 " frame%s had to be dropped; lighten the chain, or choose a "
                       "faster -preset or a smaller --size",
                       input->name, counts->dropped, plural(counts->dropped));
    if (!source->input_ended || !input->live.loss)
        return 0;
    return report_error(input->observer, AVERROR(EIO),
                        "%s %s; the recording is finished, and holds all that came before",
                        input->name, live_loss_text(&input->live));
}
