// A CPU's traversal: bands of whole rows, each of which warms up on the rows above it.
#include "iir.h"

extern const char iir_rows_cl[];

static const ProgramSource source = {"iir", {batch_cl, iir_common_cl, iir_rows_cl}, NULL};

enum {
    RUN = 16
};

void sweep_rows(Pass *pass, const Recursion *recursion, const Sweeps *sweeps)
{
    const int height = sweeps->extent.s[1];
    const int warm_up = sweeps->warm_up[1];
    // Enough bands to share out evenly, unless warming up would then be most of the work.
    const int units = pass_compute_units(pass);
    const int wanted = divide_up(4 * units, recursion->directions);
    const int bands = av_clip(height / (4 * warm_up + 16), 1, wanted);
    const int band_rows = divide_up(height, bands);
    const int lines = recursion->b.rows + recursion->a.rows;
    const Plane scratch = pass_scratch(pass, lines * (FFALIGN(sweeps->extent.s[0], RUN) + RUN),
                                       bands * sweeps->count, 8 * sweeps->number_bytes);
    pass_launch(pass,
                pass_kernel(pass, &source, NULL, "sweep", "%s -DRUN=%d", sweeps->options, RUN), 1,
                bands * sweeps->count,
                ARGS(ARG_BATCH(sweeps->input), ARG_BATCH(sweeps->target), ARG(sweeps->count),
                     sweeps->weights, ARG_PLANE(&scratch), ARG(band_rows), ARG(warm_up)));
}
