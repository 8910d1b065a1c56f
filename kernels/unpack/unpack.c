#include "filter.h"

extern const char unpack_cl[];

static const ProgramSource source = {"unpack", {unpack_cl}, NULL};

static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const AVPixFmtDescriptor *packed = av_pix_fmt_desc_get(frames->input->frame->format);
    const AVPixFmtDescriptor *planar = av_pix_fmt_desc_get(frames->output->frame->format);
    const bool swapped = (packed->flags ^ planar->flags) & AV_PIX_FMT_FLAG_BE;
    const bool wide = pass_is_wide(pass);
    for (int i = 0; i < planar->nb_components; i++) {
        // Gray with alpha becomes RGBA.
        const AVComponentDescriptor *component =
            &packed->comp[packed->nb_components == 2 ? i / 3 : i];
        const Plane *input = &frames->input->planes[component->plane];
        const Plane *output = &frames->output->planes[planar->comp[i].plane];
        const Kernel *kernel = pass_kernel(
            pass, &source, NULL, "unpack", "-DDEPTH=%d -DSTEP=%d -DSHIFT=%d -DSWAPPED=%d",
            FFALIGN(component->depth, 8), component->step, component->shift, swapped);
        const int word_pixels = 4 / divide_up(component->depth, 8);
        pass_launch(pass, kernel, wide ? 1 : divide_up(output->shape.width, word_pixels),
                    output->shape.height,
                    ARGS(ARG_PLANE(input), ARG_PLANE(output), ARG(component->offset)));
    }
}

const Filter unpack_filter = {.name = "unpack", .output_format = format_planar, .run = run};
