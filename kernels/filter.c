#include "filter.h"

#include "ffmpeg_compat.h"

// clang-format off
#define FILTERS(F) \
    F(autolevels) \
    F(avgblur) \
    F(bilateral) \
    F(clahe) \
    F(convolution) \
    F(deblur) \
    F(deflicker) \
    F(denoise) \
    F(descreen) \
    F(deshade) \
    F(eq) \
    F(equalize) \
    F(gblur) \
    F(iir) \
    F(median) \
    F(nlmeans) \
    F(opencl) \
    F(retouch) \
    F(showhist) \
    F(sobel) \
    F(unsharp) \
    F(whitebalance)
// clang-format on

#define DECLARE(name) extern const Filter name##_filter;
#define ADDRESS(name) &name##_filter,
FILTERS(DECLARE)

const Filter *filter_at(int index)
{
    static const Filter *const filters[] = {FILTERS(ADDRESS)};
    return index >= 0 && (size_t)index < FF_ARRAY_ELEMS(filters) ? filters[index] : NULL;
}

void filter_each_plane(Pass *pass, const void *options, const FilterFrames *frames, int planes,
                       PlaneFunction *function)
{
    const bool interlaced = frame_field_order(frames->input->frame) != AV_FIELD_PROGRESSIVE;
    const Block *mark = pass->scratch;
    for (int i = 0; i < frames->input->plane_count; i++) {
        const Plane *input = &frames->input->planes[i];
        const Plane *output = &frames->output->planes[i];
        if (!(planes >> i & 1)) {
            pass_copy_plane(pass, input, output);
        } else if (!interlaced) {
            function(pass, options, input, output);
        } else {
            for (int parity = 0; parity < FFMIN(2, input->shape.height); parity++) {
                const Plane from = plane_field(input, parity, 2);
                const Plane to = plane_field(output, parity, 2);
                function(pass, options, &from, &to);
            }
        }
        pass_drop_scratch(pass, mark);
    }
}

void filter_each_field(Pass *pass, const void *context, const FilterFrames *frames,
                       FieldFunction *function)
{
    const int fields = picture_fields(frames->input);
    const Block *mark = pass->scratch;
    Queue *own = pass->queue;
    const bool forks = fields > 1 && !pass_is_wide(pass) &&
                       pass_check(pass, queue_open_side(own), "create a queue");
    if (forks)
        pass_follow(pass, own->side, own);
    for (int field = 0; field < fields; field++) {
        pass->queue = forks && field ? own->side : own;
        function(pass, context, frames, field);
        pass_drop_scratch(pass, mark);
    }
    pass->queue = own;
    if (forks)
        pass_follow(pass, own, own->side);
}

void filter_copy_others(Pass *pass, const FilterFrames *frames, int planes)
{
    const int colours = picture_view(frames->input, 0, 1).count;
    for (int i = 0; i < frames->input->plane_count; i++)
        if (i >= colours || !(planes >> i & 1))
            pass_copy_plane(pass, &frames->input->planes[i], &frames->output->planes[i]);
}

cl_int2 frame_code_range(const AVFrame *frame)
{
    const int level = 1 << (av_pix_fmt_desc_get(frame->format)->comp[0].depth - 8);
    return frame_is_full_range(frame) ? (cl_int2){{0, 256 * level - 1}}
                                      : (cl_int2){{16 * level, 235 * level}};
}

Plane filter_carry(Pass *pass, FilterFrames *frames, int width, int height, int depth)
{
    Picture *carry = frames->to_carry = picture_wrap(av_frame_alloc());
    if (!carry) {
        pass_out_of_memory(pass);
        return (Plane){0};
    }
    carry->plane_count = 1;
    carry->planes[0] = pass_take_plane(pass, width, height, depth, &carry->block);
    return carry->planes[0];
}
