// Designs the inverses of a Gaussian blur, for every level of noise.
//
// Each is x + W(R(x)). R is a second-order recursion, run both ways along each axis, which
// resonates where the blur has pushed the picture down to the noise. W is a window of 7x7 taps,
// fitted so that the whole is (H + L) / (H^2 + L), where H is the blur and L is lambda times the
// Laplacian. That is the regularised inverse, except that what it cannot restore stays as it was.
#ifndef BURNISH_INVERSE_H
#define BURNISH_INVERSE_H

enum {
    MAX_SIGMA = 6,
    WINDOW_RADIUS = 3,
    WINDOW_TAPS = (WINDOW_RADIUS + 1) * (WINDOW_RADIUS + 1),
    NOISE_STEPS = 25,
    STEPS_PER_OCTAVE = 3,
    QUIETEST_OCTAVE = -3, // of noise, in 8-bit levels
    PROBE_RUN = 16,       // their taps are a multiple of this
    MAX_PROBE_TAPS = 64,
};

// These structs are also in deblur_design.cl. Their pairs are across, then down.
typedef struct Resonance {
    float feedback[2]; // state = pixel + feedback . (the last two states)
    float share[2];    // of the state and the one before it, in the result; from both ways
    float direct;      // of the pixel
    float warm_up;     // pixels after which a wrong start is forgotten
} Resonance;

typedef struct Inverse {
    Resonance resonances[2];
    // By rows, the taps at 0 to WINDOW_RADIUS strides from the centre. `detail` is what a strong
    // inverse adds to the mild one.
    float mild[WINDOW_TAPS], detail[WINDOW_TAPS];
    float detail_noise; // its variance for white noise of 1
} Inverse;

// Taps along a line. White noise keeps its variance in the first two together, and in the others.
enum {
    PROBE_COSINE, // just past the frequency where the blur leaves nothing
    PROBE_SINE,
    PROBE_FINEST,   // at the grid's limit
    PROBE_ACTIVITY, // the picture's own slope
    PROBES,
};

typedef struct Design {
    float probes[2][PROBES][MAX_PROBE_TAPS];
    Inverse inverses[NOISE_STEPS];
    int probe_taps[2];
    int strides[2];   // between the window's taps
    char padding[28]; // to a multiple of 64 bytes
} Design;
_Static_assert(sizeof(Design) % 64 == 0, "the kernels align it so");

void design_inverses(Design *design, double sigma_x, double sigma_y);

#endif
