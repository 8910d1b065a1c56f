#include "hardware.h"

#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>

// Their standards fix every pixel. MPEG-2's and JPEG's leave the transform to each decoder.
#define EXACT_CODECS "h264,hevc,vp8,vp9,av1"

static _Thread_local bool is_trying;

bool hardware_is_being_tried(void)
{
    return is_trying;
}

// The usual decoder may have no hardware behind it, as dav1d has not.
static bool find_decoder(Hardware *hardware, enum AVHWDeviceType type)
{
    void *place = NULL;
    while ((hardware->decoder = av_codec_iterate(&place))) {
        const AVCodec *codec = hardware->decoder;
        if (codec->id != hardware->demuxer->video->codecpar->codec_id ||
            !av_codec_is_decoder(codec) || codec->wrapper_name)
            continue;
        const AVCodecHWConfig *config = NULL;
        for (int i = 0; (config = avcodec_get_hw_config(codec, i)); i++) {
            hardware->format = config->pix_fmt;
            if (config->device_type == type &&
                (config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX))
                return true;
        }
    }
    return false;
}

static int open_device(Hardware *hardware, enum AVHWDeviceType type, const char *which)
{
    // So all of a process's streams share one CUDA context. Other kinds ignore it.
    AVDictionary *options = NULL;
    int status = av_dict_set(&options, "primary_ctx", "1", 0);
    if (status >= 0)
        status = av_hwdevice_ctx_create(&hardware->device, type, which, options, 0);
    av_dict_free(&options);
    if (status >= 0 && type == AV_HWDEVICE_TYPE_CUDA)
        hardware->cuda = cuda_open(hardware->device);
    return status;
}

static void open_any(Hardware *hardware)
{
    const Demuxer *demuxer = hardware->demuxer;
    // Hardware does not tell of damage, and patches it in its own way.
    if (demuxer->strict ||
        !av_match_name(avcodec_get_name(demuxer->video->codecpar->codec_id), EXACT_CODECS))
        return;
    static const char *const best_first[] = {"cuda", "videotoolbox", "vaapi", "vdpau"};
    is_trying = true;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(best_first) && !hardware->device; i++) {
        const enum AVHWDeviceType type = av_hwdevice_find_type_by_name(best_first[i]);
        if (find_decoder(hardware, type))
            open_device(hardware, type, NULL);
    }
    is_trying = false;
}

static void tell_of_refusal(const Hardware *hardware)
{
    const Demuxer *demuxer = hardware->demuxer;
    if (hardware->is_named)
        report_warning(demuxer->observer,
                       "%s: the hardware cannot decode this %s video, so software does",
                       demuxer->name, avcodec_get_name(demuxer->video->codecpar->codec_id));
}

static int refuse_name(const char *name, const BurnishObserver *observer)
{
    char known[256] = "auto, none";
    for (enum AVHWDeviceType type = AV_HWDEVICE_TYPE_NONE;
         (type = av_hwdevice_iterate_types(type));)
        av_strlcatf(known, sizeof known, ", %s", av_hwdevice_get_type_name(type));
    return report_error(observer, AVERROR_OPTION_NOT_FOUND,
                        "there is no hardware decoder '%s'; --hwdec takes %s", name, known);
}

static int open_named(Hardware *hardware, const char *choice)
{
    const BurnishObserver *observer = hardware->demuxer->observer;
    const char *colon = strchr(choice, ':');
    char name[32];
    av_strlcpy(name, choice, FFMIN(sizeof name, strcspn(choice, ":") + 1));
    const enum AVHWDeviceType type =
        av_hwdevice_find_type_by_name(strcmp(name, "nvdec") != 0 ? name : "cuda");
    if (type == AV_HWDEVICE_TYPE_NONE)
        return refuse_name(name, observer);
    hardware->is_named = true;
    const int status = open_device(hardware, type, colon ? colon + 1 : NULL);
    if (status < 0)
        return report_error(observer, AVERROR(ENODEV),
                            "cannot open the hardware decoder %s; check its driver, or use "
                            "--hwdec auto",
                            choice);
    if (!find_decoder(hardware, type)) {
        tell_of_refusal(hardware);
        hardware_close(hardware);
    }
    return 0;
}

int hardware_open(Hardware *hardware, const char *choice, const Demuxer *demuxer, Device *reader)
{
    *hardware = (Hardware){.demuxer = demuxer};
    host_pool_init(&hardware->downloads, reader, demuxer->observer);
    if (choice && !strcmp(choice, "auto"))
        open_any(hardware);
    else if (choice && strcmp(choice, "none") != 0)
        return open_named(hardware, choice);
    return 0;
}

void hardware_close(Hardware *hardware)
{
    cuda_close(&hardware->cuda);
    av_buffer_unref(&hardware->device);
    converter_uninit(&hardware->converter);
    host_pool_uninit(&hardware->downloads);
    *hardware = (Hardware){0};
}

// Other layouts come back at another depth, and odd sizes without their last chroma samples.
static bool comes_back_whole(const AVCodecContext *codec)
{
    const enum AVPixelFormat format = codec->sw_pix_fmt;
    return (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P ||
            format == AV_PIX_FMT_YUV420P10) &&
           codec->width % 2 == 0 && codec->height % 2 == 0;
}

enum AVPixelFormat hardware_choose_format(Hardware *hardware, AVCodecContext *codec,
                                          const enum AVPixelFormat *offered)
{
    // After the hardware has failed to start, FFmpeg asks again without its format.
    const enum AVPixelFormat *format = offered;
    while (*format != AV_PIX_FMT_NONE && *format != hardware->format)
        format++;
    hardware->was_asked = true;
    hardware->is_in_use = *format != AV_PIX_FMT_NONE && comes_back_whole(codec);
    if (hardware->is_in_use)
        return *format;
    tell_of_refusal(hardware);
    for (format = offered; *format != AV_PIX_FMT_NONE; format++)
        if (*format == codec->sw_pix_fmt)
            break;
    return *format;
}

int hardware_try_packet(AVCodecContext *codec, const AVPacket *packet)
{
    is_trying = true;
    const int status = avcodec_send_packet(codec, packet);
    is_trying = false;
    return status;
}

static int fetch(Hardware *hardware, AVFrame *target, const AVFrame *frame)
{
    const Demuxer *demuxer = hardware->demuxer;
    cuda_register(hardware->cuda, target->buf[0]);
    int status = av_hwframe_transfer_data(target, frame, 0);
    // FFmpeg leaves a crop at the left or the top to whoever downloads.
    if (status >= 0)
        status = av_frame_apply_cropping(target, AV_FRAME_CROP_UNALIGNED);
    if (status >= 0)
        return 0;
    return report_error(demuxer->observer, status,
                        "%s: cannot fetch a frame from the hardware decoder: %s; try --hwdec none",
                        demuxer->name, av_err2str(status));
}

static int move_to(Hardware *hardware, HostPool *pool, AVFrame *frame, enum AVPixelFormat format)
{
    AVFrame *target = NULL;
    int status = host_pool_get_like(pool, &target, frame, format);
    if (status >= 0)
        status = frame->hw_frames_ctx
                     ? fetch(hardware, target, frame)
                     : converter_run(&hardware->converter, target, frame, pool->observer);
    if (status >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, target);
    }
    av_frame_free(&target);
    return status;
}

int hardware_download(Hardware *hardware, AVFrame *frame, HostPool *planar)
{
    const AVHWFramesContext *surfaces = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    const enum AVPixelFormat format = surfaces->sw_format;
    int64_t start = clock_ns();
    // The pool is about to free its buffers.
    const FrameKind kind = {.format = format, .width = frame->width, .height = frame->height};
    if (!frame_kinds_equal(kind, hardware->downloaded))
        cuda_forget(hardware->cuda);
    hardware->downloaded = kind;
    int status = move_to(hardware, &hardware->downloads, frame, format);
    report_span(hardware->demuxer->observer, BURNISH_WORK_DECODE, start);
    if (status < 0 || !planar || format_planar(format) == format)
        return status;
    start = clock_ns();
    status = move_to(hardware, planar, frame, format_planar(format));
    report_span(hardware->demuxer->observer, BURNISH_WORK_HOST_COPY, start);
    return status;
}
