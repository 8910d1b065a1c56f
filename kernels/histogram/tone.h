// Filters that turn the histogram of a frame's brightness into a tone curve, and apply it. They
// count both fields of an interlaced frame together: two curves would make its lines twitter.
#ifndef BURNISH_TONE_H
#define BURNISH_TONE_H

#include "filter.h"
#include "histogram.h"

typedef struct Tone {
    const Plane *brightness; // luma, or the greatest of red, green and blue
    cl_int2 range;           // the codes of black and white
    bool is_first;           // frame
    Tiling tiling;           // with several tiles, each pixel blends the four nearest curves
    Plane borders;           // as for histogram_count(), if it has memory
    cl_float4 knobs;         // for the filter's curve
    bool is_linear;          // on RGB the curve then fits all channels' counts, and applies to each
    float smoothing;         // frames over which the curve follows a change
} Tone;

extern const char group_cl[], tone_counts_cl[], tone_curve_cl[];

// `curve` is the text that tone_counts.cl asks for.
#define TONE_SOURCE(name, curve)                                                                   \
    {                                                                                              \
        name, {group_cl, tone_counts_cl, curve, tone_curve_cl}, NULL                               \
    }

#define SMOOTH_OPTION(Struct)                                                                      \
    FILTER_OPTION(Struct, smoothing, "smooth", FLOAT, {.dbl = 12}, 0, 1000,                        \
                  "frames over which the curve follows a change; it starts anew at a cut")

// `plan` gets the brightness, the range and a single tile, and sets the rest.
typedef void TonePlan(Pass *pass, const void *options, Tone *tone);
void tone_run(Pass *pass, const ProgramSource *source, const void *options, FilterFrames *frames,
              TonePlan *plan);

// Looks each pixel up in the table's first row, which up to 12 bits has a pixel for each code.
void apply_curve(Pass *pass, const Plane *table, const Plane *input, const Plane *output);

#endif
