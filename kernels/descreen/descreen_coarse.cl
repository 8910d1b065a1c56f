// A sine of few periods is buried in the picture's own spectrum, but plain to see where the picture
// is smooth. So it is sought in a thumbnail, and fitted to the slopes there with little heed to
// edges.

#define LEAST_PERIODS 3.2f // fewer may be the picture's shading, as of a sky above a lake
#define FINEST 0.45f       // turns a pixel of the thumbnail
#define MOST_COMPANIONS 16
#define FIT_ROUNDS 12
#define CLEAR_PEAK 3000 // the survey's own fit of a clearer one leaves nothing to improve

// Whether the survey's own fit stands: the peak is clear, or too fine for the thumbnail.
INLINE bool is_settled(Peak peak, int2 block)
{
    const float2 turns = fabs(turns_of(peak));
    return peak.clarity > CLEAR_PEAK || MOST(turns.x * block.x, turns.y * block.y) > FINEST - 0.02f;
}

// Much is left of such patterns once their sines are gone, and would mislead the search.
INLINE bool is_crowded(Plane plane)
{
    const global Counts *counts = (global Counts *)plane.start;
    return counts->peaks > MOST_COMPANIONS || counts->notches || counts->streak_share > 0 ||
           counts->is_own;
}

// The means of blocks, without the settled sines, which would pass for coarse ones here.
CELL_KERNEL shrink(INPUT(source), INPUT(peaks), INPUT(amplitudes), INPUT(counts), OUTPUT(thumbnail),
                   Tiling tiling, int2 block)
{
    if (is_crowded(PLANE(counts)))
        return;
    const int count = peak_count(PLANE(counts));
    const Plane source = PLANE(source), thumbnail = PLANE(thumbnail);
    EACH_CELL (x, y, thumbnail.width, thumbnail.height) {
        const int left = LEAST(x * block.x, source.width - block.x), top = y * block.y;
        float sum = 0;
        for (int i = 0; i < block.y; i++) {
            uint row = 0;
            NO_UNROLL
            for (int j = 0; j < block.x; j++)
                row += PIXEL_AT(source, left + j, top + i);
            sum += row;
        }
        float mean = sum / (block.x * block.y);
        for (int i = 0; i < count; i++) {
            const Peak peak = ((global Peak *)PLANE(peaks).start)[i];
            if (!is_settled(peak, block) || peak.sine_share == 0)
                continue;
            const float2 turns = turns_of(peak);
            const uint angle = peak.x * left + peak.y * top +
                               angle_of((turns.x * (block.x - 1) + turns.y * (block.y - 1)) / 2);
            const float2 amplitude =
                amplitude_at(PLANE(amplitudes), i, tiling, between_tiles(tiling.x, left),
                             between_tiles(tiling.y, top));
            mean -= product(amplitude, phasor(angle)).x * mean_gain(turns.x, block.x) *
                    mean_gain(turns.y, block.y);
        }
        ((global float *)row_at(thumbnail, y))[x] = mean / LEVEL;
    }
}

// No steeper than 1.
INLINE float2 level_slope(Plane picture, int x, int y)
{
    x = CLAMP(x, 0, picture.width - 2);
    y = CLAMP(y, 0, picture.height - 2);
    const global float *here = (global float *)row_at(picture, y) + x;
    const float2 slope = (float2)(here[1], here[picture.pitch / sizeof(float)]) - here[0];
    return slope * native_rsqrt(squared(slope) + 1);
}

// The divergence of the levelled slopes, in whose spectrum edges weigh no more than a sine does.
CELL_KERNEL level_slopes(INPUT(thumbnail), OUTPUT(slopes))
{
    const Plane thumbnail = PLANE(thumbnail);
    EACH_CELL (x, y, thumbnail.width, thumbnail.height) {
        const float2 slope = level_slope(thumbnail, x, y);
        ((global float *)row_at(PLANE(slopes), y))[x] =
            slope.x - level_slope(thumbnail, x - 1, y).x + slope.y -
            level_slope(thumbnail, x, y - 1).y;
    }
}

// This work-item's best bin.
INLINE Choice strongest_bin(const Survey *survey)
{
    const Plane power = survey->power;
    const float2 lengths = lengths_of(survey->tiling);
    Choice best = {0, 0};
    // The highest horizontal frequency is too fine anyway, and without it the width is a power of
    // two.
    const int bits = survey->tiling.x.bits - 1;
    OVERLAP_LOADS
    for (int i = get_local_id(0); i < power.height << bits; i += GROUP) {
        const int y = i >> bits, x = i - (y << bits);
        const float2 frequency = frequency_of(survey->tiling, x, y);
        const float score = ((global float *)row_at(power, y))[x] / (squared(frequency) + 1e-9f);
        const bool is_within = MOST(frequency.x, fabs(frequency.y)) < FINEST &&
                               squared(frequency * lengths) > LEAST_PERIODS * LEAST_PERIODS;
        best = score > best.score && is_within ? (Choice){score, y * MOST_POINTS + x} : best;
    }
    return best;
}

// With its phase at the thumbnail's middle pixel.
typedef struct {
    float2 frequency, amplitude;
} Sine;

// The normal equations for a step in a sine's four numbers, and how much smoother it leaves the
// picture.
enum {
    UNKNOWNS = 4,
    COLUMNS = UNKNOWNS + 1,
    FLATTER = UNKNOWNS * COLUMNS,
    SHORTER,
    TERMS
};

INLINE reals rough_log2(reals value)
{
    return TO(reals, as_wholes(value)) * 0x1p-23f - 127;
}

// Adds the slopes at x. `unit` is what a sine of amplitude 1 adds to each.
INLINE void add_slopes(reals *terms, Plane picture, int x, int y, Sine sine, const float2 *unit,
                       bool is_robust)
{
    const global float *here = (global float *)row_at(picture, y) + x;
    const reals slopes[2] = {REALS_AT(here + 1) - REALS_AT(here),
                             REALS_AT(here + picture.pitch / sizeof(float)) - REALS_AT(here)};
    const wholes across = x - picture.width / 2 + LANE_NUMBERS;
    const int down = y - picture.height / 2;
    const Complex wave = phasors(TO(naturals, across) * angle_of(sine.frequency.x) +
                                 down * angle_of(sine.frequency.y));
    reals parts[2][COLUMNS], before = 1, after = 1;
    UNROLL
    for (int i = 0; i < 2; i++) {
        const Complex basis = turned(wave, unit[i]), fitted = turned(basis, sine.amplitude);
        parts[i][0] = basis.re;
        parts[i][1] = -basis.im;
        parts[i][2] = -2 * M_PI_F * fitted.im * TO(reals, across);
        parts[i][3] = -2 * M_PI_F * fitted.im * (float)down;
        parts[i][UNKNOWNS] = slopes[i] - fitted.re;
        before += slopes[i] * slopes[i];
        after += parts[i][UNKNOWNS] * parts[i][UNKNOWNS];
    }
    const reals inside = x + LANE_NUMBERS < picture.width - 1 ? (reals)1 : (reals)0;
    const reals weight = is_robust ? quotient(inside, after) : inside;
    terms[FLATTER] += inside * rough_log2(quotient(before, after));
    terms[SHORTER] += inside * (magnitude(slopes[0]) + magnitude(slopes[1]) -
                                magnitude(parts[0][UNKNOWNS]) - magnitude(parts[1][UNKNOWNS]));
    UNROLL
    for (int i = 0; i < UNKNOWNS; i++)
        UNROLL
    for (int j = i; j < COLUMNS; j++)
        terms[i * COLUMNS + j] += weight * (parts[0][i] * parts[0][j] + parts[1][i] * parts[1][j]);
}

INLINE void sum_terms(float *totals, Plane picture, Sine sine, bool is_robust,
                      local float shares[TERMS][GROUP + 1])
{
    const float2 unit[2] = {phasor(angle_of(sine.frequency.x)) - (float2)(1, 0),
                            phasor(angle_of(sine.frequency.y)) - (float2)(1, 0)};
    const int item = get_local_id(0);
    reals terms[TERMS] = {0};
    for (int x = item * REALS; x < picture.width - 1; x += GROUP * REALS)
        OVERLAP_LOADS
    for (int y = 0; y < picture.height - 1; y++)
        add_slopes(terms, picture, x, y, sine, unit, is_robust);
    UNROLL
    for (int i = 0; i < TERMS; i++)
        shares[i][item] = sum_of_lanes(terms[i]);
    AWAIT_POINTS();
    for (int i = item; i < TERMS; i += GROUP) {
        float sum = 0;
        for (int j = 0; j < GROUP; j++)
            sum += shares[i][j];
        shares[i][GROUP] = sum;
    }
    AWAIT_POINTS();
    for (int i = 0; i < TERMS; i++)
        totals[i] = shares[i][GROUP];
}

// By elimination, on the upper triangle. An unknown that has no effect yet stays as it is.
INLINE Sine improved(Sine sine, float *terms)
{
    float step[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++) {
        const float pivot = terms[i * COLUMNS + i] += 1e-6f;
        for (int j = i + 1; j < UNKNOWNS; j++)
            for (int k = j; k < COLUMNS; k++)
                terms[j * COLUMNS + k] -= terms[i * COLUMNS + j] / pivot * terms[i * COLUMNS + k];
    }
    for (int i = UNKNOWNS - 1; i >= 0; i--) {
        step[i] = terms[i * COLUMNS + UNKNOWNS];
        for (int j = i + 1; j < UNKNOWNS; j++)
            step[i] -= terms[i * COLUMNS + j] * step[j];
        step[i] /= terms[i * COLUMNS + i];
    }
    return (Sine){sine.frequency + (float2)(step[2], step[3]),
                  sine.amplitude + (float2)(step[0], step[1])};
}

// It takes the place of the peaks near it. `middle` is where its phase applies.
INLINE void add_sine(Sine sine, float share, float2 middle, int2 block, Plane list,
                     Plane amplitudes, global Counts *counts, Tiling tiling)
{
    global Peak *peaks = (global Peak *)list.start;
    const int count = counts->peaks;
    for (int i = 0; i < count; i++) {
        const float2 other = turns_of(peaks[i]), lengths = lengths_of(tiling);
        if (!is_settled(peaks[i], block) && LEAST(squared((other - sine.frequency) * lengths),
                                                  squared((other + sine.frequency) * lengths)) < 4)
            yield_peak(&peaks[i], share, counts);
    }
    const float2 turns = sine.frequency * middle;
    for (int tile = 0; tile < tile_count(tiling); tile++)
        ((global float2 *)row_at(amplitudes, count))[tile] =
            LEVEL * product(sine.amplitude, phasor(angle_of(-turns.x - turns.y)));
    peaks[count] = (Peak){angle_of(sine.frequency.x), angle_of(sine.frequency.y), 0, share};
    counts->peaks = count + 1;
}

KERNEL(GROUP, 1)
find_coarse_sine(INPUT(thumbnail), INPUT(power), SHARED(peaks), OUTPUT(amplitudes), SHARED(counts),
                 Tiling own_tiling, Tiling tiling, int2 block_pixels, float prominence,
                 float least_frequency)
{
    local Choice choices[GROUP];
    local float shares[TERMS][GROUP + 1];
    const Plane thumbnail = PLANE(thumbnail);
    const Survey survey = make_survey(PLANE(power), own_tiling);
    const float2 block = (float2)(block_pixels.x, block_pixels.y);
    if (is_crowded(PLANE(counts)))
        return;
    const Choice best = best_choice(strongest_bin(&survey), choices);
    const int x = best.index % MOST_POINTS, y = best.index / MOST_POINTS;
    const float2 found =
        frequency_of(own_tiling, x, y) +
        summit_offset(&survey, x, y) / (float2)(size_of(own_tiling.x), size_of(own_tiling.y));

    const int pixels = thumbnail.width * thumbnail.height;
    const float enough = prominence * (0.001f * pixels + 4);
    Sine sine = {found, 0};
    float terms[TERMS], evidence = 0;
    const bool is_wanted =
        best.score > 0 && squared(found / block) > least_frequency * least_frequency;
    for (int round = 0, rounds = is_wanted ? FIT_ROUNDS : 0; round < rounds; round++) {
        sum_terms(terms, thumbnail, sine, round > 0, shares);
        // Cancelling half of some other pattern makes much of it flat, but the slopes no shorter.
        evidence = LEAST(terms[FLATTER], 2 * terms[SHORTER]);
        const float2 before = sine.amplitude;
        sine = improved(sine, terms);
        const bool is_promising = evidence > enough * LEAST(round - 2, 5) / 5;
        if (round >= 2 && !(is_promising && squared(sine.amplitude - before) > 1e-4f))
            rounds = 0;
    }
    const bool has_stayed =
        squared((sine.frequency - found) * lengths_of(own_tiling)) < 1 &&
        squared(sine.frequency * lengths_of(own_tiling)) > LEAST_PERIODS * LEAST_PERIODS;
    if (get_local_id(0) || !(evidence > enough && has_stayed))
        return;
    sine.frequency /= block;
    sine.amplitude /= (mean_gain(sine.frequency.x, block.x) * mean_gain(sine.frequency.y, block.y));
    const float2 middle =
        (float2)(thumbnail.width / 2, thumbnail.height / 2) * block + (block - 1) / 2;
    add_sine(sine, fade_in(evidence / enough), middle, block_pixels, PLANE(peaks),
             PLANE(amplitudes), (global Counts *)PLANE(counts).start, tiling);
}
