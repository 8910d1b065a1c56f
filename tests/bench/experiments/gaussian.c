// A Gaussian of sigma 1, applied again and again.
#include "experiments.h"

#include <libavutil/mem.h>
#include <math.h>

extern const char untuned_gaussian_cl[];

enum {
    RADIUS = 3, // as the library's, at this sigma
    TAPS = 2 * RADIUS + 1,
    ITEM_ROWS = 8,
};

typedef struct Weights {
    cl_float at[TAPS];
} Weights;

static Weights make_weights(void)
{
    double sum = 0;
    for (int i = -RADIUS; i <= RADIUS; i++)
        sum += exp(-0.5 * i * i);
    Weights weights;
    for (int i = -RADIUS; i <= RADIUS; i++)
        weights.at[i + RADIUS] = (cl_float)(exp(-0.5 * i * i) / sum);
    return weights;
}

// Down the columns into `line`, and then along it.
static void blur(const AVFrame *input, const AVFrame *output, float *restrict line)
{
    const Weights weights = make_weights();
    const int width = input->width;
    for (int y = 0; y < input->height; y++) {
        memset(line, 0, (size_t)(width + 2 * RADIUS) * sizeof *line);
        for (int i = 0; i < TAPS; i++) {
            const uint8_t *source = row_of(input, y + i - RADIUS);
            for (int x = 0; x < width; x++)
                line[RADIUS + x] += weights.at[i] * (float)source[x];
        }
        for (int i = 0; i < RADIUS; i++) {
            line[i] = line[RADIUS];
            line[RADIUS + width + i] = line[RADIUS + width - 1];
        }
        uint8_t *target = row_of(output, y);
        for (int x = 0; x < width; x++) {
            float sum = 0.5F;
            for (int i = 0; i < TAPS; i++)
                sum += weights.at[i] * line[x + i];
            target[x] = (uint8_t)sum;
        }
    }
}

static void in_plain_c(Lab *lab, const AVFrame *input, AVFrame *output)
{
    AVFrame *spare = lab_pinned_frame(lab, input->format, input->width, input->height);
    float *line = av_calloc((size_t)input->width + TAPS, sizeof *line);
    if (!line)
        pass_out_of_memory(&lab->pass);
    for (int left = lab->number; left > 0 && spare && line; left--) {
        const AVFrame *target = left % 2 ? output : spare;
        blur(input, target, line);
        input = target;
    }
    av_free(line);
    av_frame_free(&spare);
}

static void launch(Lab *lab, const char *entry, int item_rows, const Plane *input,
                   const Plane *output)
{
    static const ProgramSource source = {"untuned_gaussian", {untuned_gaussian_cl}, NULL};
    const Weights weights = make_weights();
    const Plane spare = pass_scratch(&lab->pass, input->shape.width, input->shape.height, 8);
    const Kernel *kernel = pass_kernel(&lab->pass, &source, NULL, entry,
                                       "-DDEPTH=8 -DRADIUS=%d -DITEM_ROWS=%d", RADIUS, item_rows);
    for (int left = lab->number; left > 0; left--) {
        const Plane *target = left % 2 ? output : &spare;
        pass_launch(&lab->pass, kernel, input->shape.width,
                    divide_up(input->shape.height, item_rows),
                    ARGS(ARG_PLANE(input), ARG_PLANE(target), ARG(weights)));
        input = target;
    }
}

static void from_global(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, "from_global", 1, input, output);
}

static void from_local(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, "from_local", 1, input, output);
}

static void several_pixels(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, "from_local", ITEM_ROWS, input, output);
}

void try_gaussian(Lab *lab)
{
    lab_on_host(lab, "c", in_plain_c);
    lab_on_device(lab, "global", from_global);
    lab_on_device(lab, "local", from_local);
    lab_on_device(lab, "several", several_pixels);
    AVBPrint chain;
    av_bprint_init(&chain, 0, AV_BPRINT_SIZE_AUTOMATIC);
    for (int i = 0; i < lab->number; i++)
        av_bprintf(&chain, "%sgblur=1", i ? "," : "");
    try_chain(lab, chain.str);
}
