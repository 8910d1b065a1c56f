// Estimates a plane's spatial noise on the device, from the flattest of a sample of its blocks.
#ifndef BURNISH_NOISE_H
#define BURNISH_NOISE_H

#include "pass.h"

// Bands of an orthonormal 8x8 DCT, by the sum u + v of a coefficient's two frequencies.
enum {
    NOISE_FINE,   // 8 to 14
    NOISE_MIDDLE, // 4 to 7
    NOISE_COARSE, // 2 and 3; some of any picture's own shading counts as noise here
    NOISE_BANDS,
};

// A scratch plane of NOISE_BANDS floats: the standard deviation of a coefficient in each band, in
// the plane's own codes. For white noise each is its sigma, and none is below that of rounding.
//
// Left out are areas clipped at or beyond the codes in `range`, constant areas unless they fill
// much of the plane, and the `borders` that find_borders() gave for this plane, which may be NULL.
Plane estimate_noise(Pass *pass, const Plane *plane, const Plane *borders, cl_int2 range);

// Its two steps, for several estimates at once. Zeroed, this is ready for up to three samples, of
// planes of one size and depth.
typedef struct NoiseSamples {
    Plane energies; // a row for each
    int count, blocks, depth;
} NoiseSamples;

// Returns the sample's number.
int sample_noise(Pass *pass, NoiseSamples *samples, const Plane *plane, const Plane *borders,
                 cl_int2 range);

// A larger `share` of the blocks sees noise that spares some, as a codec's does, but also more of
// the picture.
#define USUAL_FLAT_SHARE (1 / 6.0f)
typedef struct NoiseChoice {
    cl_int sample;
    cl_float share;
} NoiseChoice;

// A row for each of up to five choices.
Plane noise_of_flattest(Pass *pass, const NoiseSamples *samples, const NoiseChoice *choices,
                        int count);

#endif
