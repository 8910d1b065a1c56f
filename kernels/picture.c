#include "picture.h"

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
