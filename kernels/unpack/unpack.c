#include "batch/batch.h"

extern const char batch_cl[], unpack_cl[];

static const ProgramSource source = {"unpack", {batch_cl, unpack_cl}, NULL};

enum {
    ITEM_ROWS = 4
};

// All components go in one launch, so that memory is read once.
static void run(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const AVPixFmtDescriptor *packed = av_pix_fmt_desc_get(frames->input->frame->format);
    const AVPixFmtDescriptor *planar = av_pix_fmt_desc_get(frames->output->frame->format);
    Batch input = {.memory = frames->input->planes->memory};
    Batch output = {.memory = frames->output->planes->memory};
    int steps = 0;
    for (int i = 0; i < planar->nb_components; i++) {
        // Gray with alpha becomes RGBA.
        const AVComponentDescriptor *component =
            &packed->comp[packed->nb_components == 2 ? i / 3 : i];
        input.shapes[i] = frames->input->planes[component->plane].shape;
        input.shapes[i].offset += component->offset;
        output.shapes[i] = frames->output->planes[planar->comp[i].plane].shape;
        steps |= component->step << 4 * i;
    }
    const int depth = FFALIGN(packed->comp[0].depth, 8);
    const bool swapped = (packed->flags ^ planar->flags) & AV_PIX_FMT_FLAG_BE;
    const Kernel *kernel =
        pass_kernel(pass, &source, NULL, "unpack",
                    "-DDEPTH=%d -DCOMPONENTS=%d -DSTEPS=%#x -DSHIFT=%d -DSWAPPED=%d -DITEM_ROWS=%d",
                    depth, planar->nb_components, steps, packed->comp[0].shift, swapped, ITEM_ROWS);
    pass_launch(pass, kernel, pass_is_wide(pass) ? 1 : divide_up(output.shapes->width, 32 / depth),
                divide_up(output.shapes->height, ITEM_ROWS),
                ARGS(ARG_BATCH(&input), ARG_BATCH(&output)));
}

const Filter unpack_filter = {.name = "unpack", .output_format = format_planar, .run = run};
