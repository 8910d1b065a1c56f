// The mean of a square window: summed afresh for every pixel, or from its neighbour's sum.
#include "experiments.h"

#include <libavutil/mem.h>
#include <stdio.h>

extern const char untuned_sums_cl[];

enum {
    RUN = 16 // pixels that a work-item slides its window over
};

static int nearest_column(const AVFrame *frame, int x)
{
    return av_clip(x, 0, frame->width - 1);
}

static uint8_t mean(int sum, int radius)
{
    const int area = (2 * radius + 1) * (2 * radius + 1);
    return (uint8_t)((sum + area / 2) / area);
}

static void direct_in_c(Lab *lab, const AVFrame *input, AVFrame *output)
{
    const int radius = lab->number / 2;
    for (int y = 0; y < input->height; y++) {
        for (int x = 0; x < input->width; x++) {
            int sum = 0;
            for (int i = -radius; i <= radius; i++)
                for (int j = -radius; j <= radius; j++)
                    sum += row_of(input, y + i)[nearest_column(input, x + j)];
            row_of(output, y)[x] = mean(sum, radius);
        }
    }
}

static void slide_along(const AVFrame *input, const int *columns, int radius, uint8_t *target)
{
    int sum = 0;
    for (int j = -radius; j < radius; j++)
        sum += columns[nearest_column(input, j)];
    for (int x = 0; x < input->width; x++) {
        sum += columns[nearest_column(input, x + radius)];
        target[x] = mean(sum, radius);
        sum -= columns[nearest_column(input, x - radius)];
    }
}

static void add_row(int *restrict columns, const uint8_t *row, int width, int sign)
{
    for (int x = 0; x < width; x++)
        columns[x] += sign * row[x];
}

static void recurrent_in_c(Lab *lab, const AVFrame *input, AVFrame *output)
{
    const int radius = lab->number / 2;
    int *columns = av_calloc((size_t)input->width, sizeof *columns);
    if (!columns) {
        pass_out_of_memory(&lab->pass);
        return;
    }
    for (int i = -radius; i < radius; i++)
        add_row(columns, row_of(input, i), input->width, 1);
    for (int y = 0; y < input->height; y++) {
        add_row(columns, row_of(input, y + radius), input->width, 1);
        slide_along(input, columns, radius, row_of(output, y));
        add_row(columns, row_of(input, y - radius), input->width, -1);
    }
    av_free(columns);
}

static void launch(Lab *lab, const char *entry, int item_columns, int item_rows, const Plane *input,
                   const Plane *output)
{
    static const ProgramSource source = {"untuned_sums", {untuned_sums_cl}, NULL};
    const Kernel *kernel = pass_kernel(&lab->pass, &source, NULL, entry,
                                       "-DDEPTH=8 -DRADIUS=%d -DRUN=%d", lab->number / 2, RUN);
    pass_launch(&lab->pass, kernel, divide_up(input->shape.width, item_columns),
                divide_up(input->shape.height, item_rows),
                ARGS(ARG_PLANE(input), ARG_PLANE(output)));
}

static void direct_on_device(Lab *lab, const Plane *input, const Plane *output)
{
    launch(lab, "direct", 1, 1, input, output);
}

static void recurrent_on_device(Lab *lab, const Plane *input, const Plane *output)
{
    const Plane columns = pass_scratch(&lab->pass, input->shape.width, input->shape.height, 16);
    launch(lab, "slide_down", 1, RUN, input, &columns);
    launch(lab, "slide_along", RUN, 1, &columns, output);
}

void try_window_sums(Lab *lab)
{
    lab_on_host(lab, "c-direct", direct_in_c);
    lab_on_host(lab, "c-recurrent", recurrent_in_c);
    lab_on_device(lab, "direct", direct_on_device);
    lab_on_device(lab, "recurrent", recurrent_on_device);
    char chain[32];
    snprintf(chain, sizeof chain, "avgblur=%d", lab->number / 2);
    try_chain(lab, chain);
}
