#include "upload.h"

#include "ffmpeg_compat.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

bool upload_is_needed(const AVCodec *encoder)
{
    const enum AVPixelFormat *format = encoder_pixel_formats(encoder);
    if (!format || !avcodec_get_hw_config(encoder, 0))
        return false;
    while (*format != AV_PIX_FMT_NONE &&
           (av_pix_fmt_desc_get(*format)->flags & AV_PIX_FMT_FLAG_HWACCEL))
        format++;
    return *format == AV_PIX_FMT_NONE;
}

int upload_open_device(AVBufferRef **device, const AVCodec *encoder,
                       const BurnishObserver *observer)
{
    if (!upload_is_needed(encoder))
        return 0;
    const enum AVHWDeviceType type = avcodec_get_hw_config(encoder, 0)->device_type;
    if (av_hwdevice_ctx_create(device, type, NULL, NULL, 0) >= 0)
        return 0;
    return report_error(observer, AVERROR(ENODEV),
                        "the %s encoder finds no %s device; check its driver, or leave -c:v out",
                        encoder->name, av_hwdevice_get_type_name(type));
}

int upload_prepare(AVCodecContext *codec, AVBufferRef *device)
{
    codec->hw_frames_ctx = av_hwframe_ctx_alloc(device);
    if (!codec->hw_frames_ctx)
        return AVERROR(ENOMEM);
    AVHWFramesContext *frames = (AVHWFramesContext *)codec->hw_frames_ctx->data;
    frames->sw_format = codec->pix_fmt;
    frames->format = codec->pix_fmt = avcodec_get_hw_config(codec->codec, 0)->pix_fmt;
    frames->width = codec->width;
    frames->height = codec->height;
    return av_hwframe_ctx_init(codec->hw_frames_ctx);
}

int upload_frame(const AVCodecContext *codec, AVFrame *frame)
{
    AVFrame *uploaded = av_frame_alloc();
    int status =
        uploaded ? av_hwframe_get_buffer(codec->hw_frames_ctx, uploaded, 0) : AVERROR(ENOMEM);
    if (status >= 0)
        status = av_hwframe_transfer_data(uploaded, frame, 0);
    if (status >= 0)
        status = av_frame_copy_props(uploaded, frame);
    if (status >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, uploaded);
    }
    av_frame_free(&uploaded);
    return status;
}
