// The tiles' mean power spectrum, and how to read it. Distances are in cells: the frequency step
// that a tile resolves, which is more than a bin where it is padded.

#define LEAST_AMPLITUDE 0.2f // anything fainter is lost in rounding

typedef struct {
    Plane power;
    Tiling tiling;
    float2 cell; // in bins
} Survey;

INLINE Survey make_survey(Plane power, Tiling tiling)
{
    const Survey survey = {power, tiling,
                           (float2)((float)size_of(tiling.x) / tiling.x.length,
                                    (float)size_of(tiling.y) / tiling.y.length)};
    return survey;
}

INLINE float squared(float2 a)
{
    return a.x * a.x + a.y * a.y;
}

// Where any bin is stored. The third part is -1 if that is its mirror image, else 1.
INLINE int3 fold(Tiling tiling, int x, int y)
{
    const int width = size_of(tiling.x), height = size_of(tiling.y);
    x &= width - 1;
    y &= height - 1;
    const bool is_mirrored = x % (width / 2) ? x > width / 2 : y > height / 2;
    return is_mirrored ? (int3)(-x & (width - 1), -y & (height - 1), -1) : (int3)(x, y, 1);
}

INLINE float power_at(const Survey *survey, int x, int y)
{
    const int3 bin = fold(survey->tiling, x, y);
    return ((global float *)row_at(survey->power, bin.y))[bin.x];
}

// In turns a pixel, from -0.5 to 0.5.
INLINE float2 frequency_of(Tiling tiling, int x, int y)
{
    const float down = (float)y / size_of(tiling.y);
    return (float2)((float)x / size_of(tiling.x), down > 0.5f ? down - 1 : down);
}

INLINE float2 lengths_of(Tiling tiling)
{
    return (float2)(tiling.x.length, tiling.y.length);
}

CELL_KERNEL mean_power(INPUT(spectra), OUTPUT(power), OUTPUT(counts), Tiling tiling, int is_first)
{
    const Plane power = PLANE(power);
    const int tiles = tile_count(tiling);
    EACH_CELL (x, y, power.width, power.height) {
        float sum = 0;
        for (int tile = 0; tile < tiles; tile++)
            sum += squared(spectrum_row(PLANE(spectra), tiling, tile, y)[x]);
        ((global float *)row_at(power, y))[x] = sum / tiles;
    }
    if (is_first && get_global_id(0) == 0 && get_global_id(1) == 0)
        *(global Counts *)PLANE(counts).start = (Counts){0};
}

// To the range from -0.5 to 0.5.
INLINE float2 wrapped(float2 turns)
{
    return turns - ((turns + 1.5f * MANTISSA_ONE) - 1.5f * MANTISSA_ONE);
}

// Between two frequencies, or one and the other's mirror image; squared.
INLINE float separation(float2 a, float2 b)
{
    return LEAST(squared(wrapped(a - b)), squared(wrapped(a + b)));
}

INLINE uint angle_of(float turns)
{
    return (uint)(long)(turns * TURN);
}

// The spectrum of the window.
static float lobe(float cells)
{
    const float distance = MOST(cells, -cells);
    if (distance > 0.497f && distance < 0.503f)
        return M_PI_F / (2 + 4 * distance);
    return phasor(angle_of(distance / 2)).x / (1 - 4 * distance * distance);
}

// How many bins from the middle one of three powers a sine must lie to give them.
static float offset_of(float before, float middle, float after, float cell)
{
    const float lean =
        (sqrt(after) - sqrt(before)) / (sqrt(before) + 2 * sqrt(middle) + sqrt(after));
    float offset = 0;
    for (float step = 0.5f; step > 0x1p-12f; step /= 2) {
        const float low = lobe((offset + 1) / cell), high = lobe((offset - 1) / cell);
        offset += high - low < lean * (low + 2 * lobe(offset / cell) + high) ? step : -step;
    }
    return offset;
}

// From a bin to the sine that makes it a summit, in bins.
static float2 summit_offset(const Survey *survey, int x, int y)
{
    const float middle = power_at(survey, x, y);
    return (float2)(offset_of(power_at(survey, x - 1, y), middle, power_at(survey, x + 1, y),
                              survey->cell.x),
                    offset_of(power_at(survey, x, y - 1), middle, power_at(survey, x, y + 1),
                              survey->cell.y));
}

// What the mean of `count` pixels keeps of a sine.
INLINE float mean_gain(float turns, float count)
{
    return fabs(turns) < 1e-5f
               ? 1
               : phasor(angle_of(turns * count / 2)).y / (count * phasor(angle_of(turns / 2)).y);
}

// From 0 where the evidence is just enough, to 1 at a third more. A faint pattern's removal would
// otherwise come and go from frame to frame.
INLINE float fade_in(float evidence)
{
    return CLAMP(3 * (evidence - 1), 0, 1);
}

typedef struct {
    float score;
    int index;
} Choice;

// The best of a work-group's choices. All of it must make the call.
INLINE Choice best_choice(Choice own, local Choice *choices)
{
    choices[get_local_id(0)] = own;
    AWAIT_POINTS();
    Choice best = choices[0];
    for (int i = 1; i < GROUP; i++)
        if (choices[i].score > best.score)
            best = choices[i];
    return best;
}
