// A histogram counted in global memory, or first in each group's local memory. The result is the
// bytes of its 32-bit counts, as a picture of one row.
#include "experiments.h"

extern const char untuned_histogram_cl[];

enum {
    BINS = 256
};

static void in_plain_c(Lab *lab, const AVFrame *input, AVFrame *output)
{
    (void)lab;
    uint32_t counts[BINS] = {0};
    for (int y = 0; y < input->height; y++) {
        const uint8_t *row = row_of(input, y);
        for (int x = 0; x < input->width; x++)
            counts[row[x]]++;
    }
    memcpy(output->data[0], counts, sizeof counts);
}

static void launch(Lab *lab, const char *entry, const Plane *input, const Plane *counts)
{
    static const ProgramSource source = {"untuned_histogram", {untuned_histogram_cl}, NULL};
    Pass *pass = &lab->pass;
    const Kernel *clear =
        pass_kernel(pass, &source, NULL, "clear", "-DDEPTH=8 -DITEM_ROWS=%d", lab->number);
    const Kernel *count =
        pass_kernel(pass, &source, NULL, entry, "-DDEPTH=8 -DITEM_ROWS=%d", lab->number);
    pass_launch(pass, clear, BINS, 1, ARGS(ARG(counts->memory)));
    pass_launch(pass, count, input->shape.width, divide_up(input->shape.height, lab->number),
                ARGS(ARG_PLANE(input), ARG(counts->memory)));
}

static void in_global(Lab *lab, const Plane *input, const Plane *counts)
{
    launch(lab, "in_global", input, counts);
}

static void in_local(Lab *lab, const Plane *input, const Plane *counts)
{
    launch(lab, "in_local", input, counts);
}

void try_atomics(Lab *lab)
{
    lab->result_width = BINS * sizeof(uint32_t);
    lab->result_height = 1;
    lab_on_host(lab, "c", in_plain_c);
    lab_on_device(lab, "global", in_global);
    lab_on_device(lab, "local", in_local);
}
