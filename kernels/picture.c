#include "picture.h"

#include "ffmpeg_compat.h"

#include <libavutil/mem.h>

Picture *picture_wrap(AVFrame *frame)
{
    Picture *picture = frame ? av_mallocz(sizeof *picture) : NULL;
    if (!picture) {
        av_frame_free(&frame);
        return NULL;
    }
    picture->references = 1;
    picture->frame = frame;
    return picture;
}

void picture_place(Picture *picture, cl_mem memory, const Layout *layout)
{
    const AVFrame *frame = picture->frame;
    picture->plane_count = layout->planes;
    for (int i = 0; i < layout->planes; i++)
        picture->planes[i] = (Plane){
            .memory = memory,
            .shape = {(cl_int)layout->offset[i], layout->pitch[i], plane_width(frame, i),
                      plane_height(frame, i)},
            .index = i,
            .depth = av_pix_fmt_desc_get(frame->format)->comp[0].depth,
        };
}

Plane plane_part(const Plane *plane, int x, int y, int width, int height)
{
    Plane part = *plane;
    part.shape.offset += y * plane->shape.pitch + x * ((plane->depth + 7) / 8);
    part.shape.width = width;
    part.shape.height = height;
    return part;
}

int picture_fields(const Picture *picture)
{
    const AVFrame *frame = picture->frame;
    return frame_field_order(frame) != AV_FIELD_PROGRESSIVE && frame->height > 1 ? 2 : 1;
}

Plane plane_field(const Plane *plane, int field, int fields)
{
    Plane rows = plane_part(plane, 0, field, plane->shape.width,
                            (plane->shape.height + fields - 1 - field) / fields);
    rows.shape.pitch *= fields;
    rows.is_field = fields > 1;
    return rows;
}

View picture_view(const Picture *picture, int field, int fields)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(picture->frame->format);
    View view = {.count = picture->plane_count < 3 ? 1 : 3,
                 .is_rgb = format->flags & AV_PIX_FMT_FLAG_RGB,
                 .chroma_shift = {{format->log2_chroma_w, format->log2_chroma_h}}};
    for (int i = 0; i < view.count; i++)
        view.planes[i] = plane_field(&picture->planes[i], field, fields);
    return view;
}

Picture *picture_retain(Picture *picture)
{
    picture->references++;
    return picture;
}

void picture_release(Picture **picture)
{
    Picture *self = *picture;
    *picture = NULL;
    if (!self || --self->references > 0)
        return;
    if (self->written)
        clReleaseEvent(self->written);
    if (self->block)
        block_return(self->block);
    av_frame_free(&self->frame);
    av_free(self);
}
