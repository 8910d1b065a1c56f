// A v4l2loopback device as the output. It is watched like a window: a live input gives its newest
// frame and is waited for when lost, and a file plays at its own speed.
#include "convert.h"
#include "engine/converter.h"
#include "input/device_format.h"
#include "input/video_device.h"
#include "reader/reader.h"

#include <libavutil/imgutils.h>
#include <libavutil/time.h>
#include <libswscale/swscale.h>

enum {
    LOOK_US = 50000,
    MOST_CAUGHT_UP_US = AV_TIME_BASE / 4,
};

typedef struct VirtualCamera {
    const BurnishConvertParams *params;
    const BurnishObserver *observer;
    const char *path;
    VideoDevice device;
    enum AVPixelFormat format;
    AVFormatContext *muxer;
    AVFrame *picture; // its rows lie end to end, as the device takes them
    AVPacket *packet;
    Converter converter;
    int64_t frames;
    int64_t offset_us; // from a file's times to the clock
} VirtualCamera;

static int check_params(VirtualCamera *camera)
{
    const BurnishOutputParams *output = &camera->params->output;
    if (camera->params->input.microphone || output->audio_encoder || output->encoder ||
        output->encoder_options)
        return report_error(camera->observer, AVERROR(EINVAL),
                            "%s takes raw pictures and no sound; leave out --mic and the encoders' "
                            "options",
                            camera->path);
    // The one layout that every browser reads.
    camera->format =
        output->pixel_format ? av_get_pix_fmt(output->pixel_format) : AV_PIX_FMT_YUV420P;
    if (!sws_isSupportedOutput(camera->format))
        return report_error(camera->observer, AVERROR(EINVAL),
                            "%s cannot take the pixel format '%s'; leave -pix_fmt out",
                            camera->path, output->pixel_format);
    if (!camera->device.takes_frames)
        return report_error(camera->observer, AVERROR(EINVAL),
                            "%s is no virtual camera, or another program is writing to it; "
                            "`modprobe v4l2loopback` makes one",
                            camera->path);
    return 0;
}

// Readers take a camera's pixels as square, and its YUV as limited BT.601.
static int shape_picture(VirtualCamera *camera, const AVFrame *first)
{
    AVFrame *picture = camera->picture;
    const AVRational aspect = first->sample_aspect_ratio;
    const int64_t width =
        aspect.num > 0 ? av_rescale(first->width, aspect.num, aspect.den) : first->width;
    const bool is_rgb = av_pix_fmt_desc_get(camera->format)->flags & AV_PIX_FMT_FLAG_RGB;
    picture->format = camera->format;
    picture->width = FFALIGN((int)av_clip64(width, 1, BURNISH_MAX_SIDE), 2);
    picture->height = FFALIGN(first->height, 2);
    picture->colorspace = is_rgb ? AVCOL_SPC_RGB : AVCOL_SPC_SMPTE170M;
    picture->color_range = is_rgb ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    const int size = av_image_get_buffer_size(picture->format, picture->width, picture->height, 1);
    if (size < 0 || av_new_packet(camera->packet, size) < 0 ||
        !(picture->buf[0] = av_buffer_ref(camera->packet->buf)))
        return report_no_memory(camera->observer);
    av_image_fill_arrays(picture->data, picture->linesize, camera->packet->data, picture->format,
                         picture->width, picture->height, 1);
    return 0;
}

static int refuse_picture(const VirtualCamera *camera)
{
    const AVFrame *picture = camera->picture;
    return report_error(camera->observer, AVERROR(EINVAL),
                        "%s does not take %dx%d %s; close the programs that are using it, or try "
                        "another size",
                        camera->path, picture->width, picture->height,
                        av_get_pix_fmt_name(picture->format));
}

static int start_muxer(VirtualCamera *camera, AVRational rate)
{
    const AVFrame *picture = camera->picture;
    const int status = avformat_alloc_output_context2(&camera->muxer, virtual_camera_format(),
                                                      "v4l2", camera->path);
    AVStream *stream = status < 0 ? NULL : avformat_new_stream(camera->muxer, NULL);
    if (!stream)
        return report_no_memory(camera->observer);
    stream->time_base = av_inv_q(rate);
    stream->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
    stream->codecpar->codec_id = AV_CODEC_ID_RAWVIDEO;
    stream->codecpar->format = picture->format;
    stream->codecpar->width = picture->width;
    stream->codecpar->height = picture->height;
    return avformat_write_header(camera->muxer, NULL) < 0 ? refuse_picture(camera) : 0;
}

static void wait_until_due(VirtualCamera *camera, const AVFrame *frame)
{
    const BurnishInputParams *input = &camera->params->input;
    const int64_t time_us = to_microseconds(frame->pts, frame->time_base);
    if (!camera->frames || av_gettime_relative() > time_us + camera->offset_us + MOST_CAUGHT_UP_US)
        camera->offset_us = av_gettime_relative() - time_us;
    for (int64_t left = 0; (left = time_us + camera->offset_us - av_gettime_relative()) > 0 &&
                           !(input->cancelled && input->cancelled(input->opaque));)
        av_usleep((unsigned)FFMIN(left, LOOK_US));
}

static int show(VirtualCamera *camera, BurnishReader *reader, const AVFrame *frame)
{
    int status = camera->frames ? 0 : shape_picture(camera, frame);
    if (status >= 0 && !camera->frames)
        status = start_muxer(camera, reader_frame_rate(reader));
    const int64_t start = clock_ns();
    if (status >= 0)
        status = converter_run(&camera->converter, camera->picture, frame, camera->observer);
    if (status < 0)
        return status;
    report_span(camera->observer, BURNISH_WORK_CONVERT, start);
    if (!burnish_reader_info(reader)->is_live)
        wait_until_due(camera, frame);
    camera->packet->pts = camera->packet->dts = camera->frames++;
    status = av_write_frame(camera->muxer, camera->packet);
    if (status < 0)
        return report_error(camera->observer, status, "cannot write %s: %s", camera->path,
                            av_err2str(status));
    return camera->frames > 1 ||
                   video_device_announce(&camera->device, camera->picture->width,
                                         camera->picture->height, reader_frame_rate(reader))
               ? 0
               : refuse_picture(camera);
}

static int run(VirtualCamera *camera)
{
    const BurnishConvertParams *params = camera->params;
    BurnishReader *reader = NULL;
    AVFrame *frame = av_frame_alloc();
    int status = frame && camera->picture && camera->packet
                     ? burnish_reader_open(&reader, &params->input, &params->engine)
                     : report_no_memory(camera->observer);
    while (status >= 0 && (status = burnish_reader_read(reader, frame, true)) >= 0) {
        status = show(camera, reader, frame);
        if (status >= 0 && params->preview)
            params->preview(params->preview_opaque, frame);
        if (status >= 0 && params->progress)
            params->progress(
                params->opaque,
                &(BurnishProgress){camera->frames, -1, true, burnish_reader_state(reader).dropped});
    }
    av_frame_free(&frame);
    burnish_reader_close(&reader);
    return status == AVERROR_EOF || (status == AVERROR_EXIT && camera->frames) ? 0 : status;
}

int convert_to_camera(const BurnishConvertParams *params)
{
    VirtualCamera camera = {
        .params = params, .observer = &params->engine.observer, .path = params->output.path};
    int status = video_device_open(&camera.device, camera.path);
    if (status < 0)
        return video_device_refused(camera.path, status, camera.observer);
    camera.picture = av_frame_alloc();
    camera.packet = av_packet_alloc();
    status = check_params(&camera);
    if (status >= 0)
        status = run(&camera);
    if (camera.frames)
        av_write_trailer(camera.muxer);
    avformat_free_context(camera.muxer);
    av_packet_free(&camera.packet);
    av_frame_free(&camera.picture);
    converter_uninit(&camera.converter);
    video_device_close(&camera.device);
    return status;
}
