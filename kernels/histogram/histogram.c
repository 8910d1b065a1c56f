#include "histogram.h"

extern const char histogram_cl[];

static const ProgramSource source = {"histogram", {histogram_cl}, NULL};

void histogram_count(Pass *pass, const Plane *input, const Tiling *tiling, const Plane *borders,
                     const Tally *tally, int first_row)
{
    const bool wide = pass_is_wide(pass);
    // Other makes may allow no more than 256 work-items.
    const int group = wide ? 1 : pass->context->device->ptx ? 512 : 256;
    const int tiles = tiling->across * tiling->down;
    // Each slice clears and merges bins of its own, so there are no more than fill the device.
    const int wanted = pass_compute_units(pass) * (wide ? 1 : 512 / group);
    const int slices = av_clip(wanted / tiles, 1, divide_up(tiling->tile.s[1], 4));
    const int bins = histogram_bins(input->depth);
    const Kernel *kernel =
        pass_kernel(pass, &source, NULL, "count",
                    "-DDEPTH=%d -DBINS=%d -DGROUP=%d -DHAS_BORDERS=%d -DCOPIES=%d", input->depth,
                    bins, group, borders != NULL, wide ? 4 : FFMAX(1, 8 * group / bins));
    const Plane *inset = borders ? borders : input;
    pass_launch(pass, kernel, group * slices, tiles,
                ARGS(ARG_PLANE(input), ARG_PLANE(inset), ARG_PLANE(&tally->counts),
                     ARG_PLANE(&tally->to_clear), ARG(*tiling), ARG(first_row)));
}
