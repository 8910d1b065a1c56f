// What deblur's kernels share. The design is that of inverse.h.

#define WINDOW_RADIUS 3
#define WINDOW_TAPS ((WINDOW_RADIUS + 1) * (WINDOW_RADIUS + 1))
#define NOISE_STEPS 25
#define STEPS_PER_OCTAVE 3
#define QUIETEST_OCTAVE (-3)
#define PROBES 4
#define PROBE_FINEST 2
#define PROBE_RUN 16
#define MAX_PROBE_TAPS 64

// Long loops take a CPU's compiler seconds to unroll.
#if PTX
#define PTX_UNROLL UNROLL
#else
#define PTX_UNROLL _Pragma("nounroll")
#endif

#define CELL 8 // strides; noise is measured cell by cell

enum {
    ACROSS,
    DOWN
};

typedef struct {
    float feedback[2], share[2], direct, warm_up;
} Resonance;

typedef struct {
    Resonance resonances[2];
    float mild[WINDOW_TAPS], detail[WINDOW_TAPS], detail_noise;
} Inverse;
#define INVERSE_FLOATS (sizeof(Inverse) / sizeof(float))

typedef struct __attribute__((aligned(64))) {
    float probes[2][PROBES][MAX_PROBE_TAPS];
    float inverses[NOISE_STEPS][INVERSE_FLOATS];
    int probe_taps[2], strides[2];
} Design;

// For one plane of one frame.
typedef struct {
    Inverse inverse;
    float noise;    // its standard deviation in 8-bit levels
    float grain;    // and that of its white part
    float activity; // the share of cells with something in them
} Choice;

// There is one for the frame's first plane, and one for the others.
INLINE const global Design *design_of(Plane designs, int index, int lumas)
{
    return (const global Design *)designs.start + (index >= lumas);
}

#define CHOICE_AT(name, index) ((global Choice *)row_at(PLANE(name), index))
