#include "losses.h"

#include "container.h"
#include "encoded_shape.h"
#include "ffmpeg_compat.h"
#include "layout.h"
#include "records/photo_tags.h"

#include <libavutil/avstring.h>

static void lose(const Encoder *encoder, const char *what, const char *remedy)
{
    report_warning(encoder->observer, "%s: %s in %s; %s keeps it", encoder->params->path, what,
                   encoder->type->name, remedy);
}

static int depth_of(const AVPixFmtDescriptor *format)
{
    return format->flags & AV_PIX_FMT_FLAG_BAYER ? 8 * format->comp[0].step : format->comp[0].depth;
}

static void warn_of_layout(const Encoder *encoder, const AVFrame *frame)
{
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(frame->format);
    const AVPixFmtDescriptor *to = av_pix_fmt_desc_get(encoder->shape->format);
    const char *lossless = container_is_picture(encoder->container) ? ".png" : "-c:v ffv1 in .mkv";
    char text[64];
    snprintf(text, sizeof text, "the depth falls from %d to %d bits", depth_of(from), depth_of(to));
    if (depth_of(to) < depth_of(from))
        lose(encoder, text, from->flags & AV_PIX_FMT_FLAG_FLOAT ? ".exr" : lossless);
    if (frame_has_alpha(frame) && !(to->flags & AV_PIX_FMT_FLAG_ALPHA))
        lose(encoder, "the alpha is lost", lossless);
    if (frame_matrix(frame) != AVCOL_SPC_RGB && from->nb_components >= 3 &&
        (to->log2_chroma_w > from->log2_chroma_w || to->log2_chroma_h > from->log2_chroma_h))
        lose(encoder, "some colour resolution is lost", lossless);
}

static void warn_of_metadata(const Encoder *encoder, const AVFrame *frame)
{
    const bool is_picture = container_is_picture(encoder->container);
    const bool holds_photo_tags = is_picture && photo_tags_fit(encoder->type->id);
    const bool has_profile = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    if (has_profile && !av_frame_get_side_data(encoder->shape, AV_FRAME_DATA_ICC_PROFILE))
        report_warning(encoder->observer,
                       "%s: the ICC profile is for another colour model, and is left out",
                       encoder->params->path);
    else if (has_profile && !holds_photo_tags && !container_is_quicktime(encoder->container))
        lose(encoder, "the ICC profile is lost", is_picture ? ".png" : ".mov");
    if (encoder->is_single && photo_tags_exist(frame) && !holds_photo_tags)
        lose(encoder, "the EXIF or XMP record is lost", ".jpg, .png or .tif");
    const AVFrame *shape = encoder->shape;
    if (frame_matrix(shape) != AVCOL_SPC_RGB &&
        av_pix_fmt_desc_get(shape->format)->nb_components >= 3 && frame_is_full_range(shape) &&
        !output_tags_range(encoder->type, encoder->container))
        lose(encoder, "the mark of full range is lost", ".mkv");
    if (frame_field_order(frame) != AV_FIELD_PROGRESSIVE &&
        av_match_name(avcodec_get_name(encoder->type->id), "hevc,vp8,vp9,av1"))
        lose(encoder, "the frames' mark of interlacing is lost", "-c:v ffv1 in .mkv");
    if (av_frame_get_side_data(frame, AV_FRAME_DATA_DYNAMIC_HDR_PLUS) ||
        av_frame_get_side_data(frame, AV_FRAME_DATA_DOVI_RPU_BUFFER))
        report_warning(encoder->observer,
                       "%s: HDR10+ and Dolby Vision describe the unfiltered picture, and are left "
                       "out; the static HDR metadata is kept",
                       encoder->params->path);
}

void warn_of_losses(const Encoder *encoder, const AVFrame *frame)
{
    const AVFrame *shape = encoder->shape;
    if (av_match_name(encoder->container->name, "null"))
        return;
    if (shape->width != frame->width || shape->height != frame->height)
        report_warning(encoder->observer, "%s: %s cannot encode %dx%d, so it is padded to %dx%d",
                       encoder->params->path, encoder->type->name, frame->width, frame->height,
                       shape->width, shape->height);
    if (encoder->forced_format == AV_PIX_FMT_NONE)
        warn_of_layout(encoder, frame);
    warn_of_metadata(encoder, frame);
}
