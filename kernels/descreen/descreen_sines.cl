// Fits a sine to each peak, and decides whether it needs a notch as well.

#define RING 16           // samples of the spectrum around a peak
#define SKIRT 3           // times the ground's power, where a skirt ends
#define SKIRT_TOP 20      // and that it must reach near its peak
#define MISFIT 20         // times the power near a peak, which its sine may leave
#define WIDEST_SINE 0.03f // the notch's radius

typedef struct {
    uint x, y;               // turns a pixel
    float radius;            // of its notch, in turns a pixel; 0 if the sine explains the peak
    float sine_share;        // 0 if the notch is so wide that it needs no help at the frame's edges
    float clarity;           // its power over that of the spectrum near it
    float amplitude, misfit; // in 8-bit levels; and the share of its power that its sine leaves
} Peak;

INLINE int peak_count(Plane counts)
{
    return LEAST(((global Counts *)counts.start)->peaks, MOST_PEAKS);
}

INLINE float2 turns_of(Peak peak)
{
    return (float2)(as_int(peak.x), as_int(peak.y)) / TURN;
}

// The two tiles whose centres lie on either side of a pixel, and the second's share.
typedef struct {
    int first, second;
    float share;
} Between;

INLINE Between between_tiles(Axis axis, int i)
{
    const float place = CLAMP((i - 0.5f * axis.length) / axis.step, 0, axis.count - 1);
    const Between between = {(int)place, LEAST((int)place + 1, axis.count - 1), place - (int)place};
    return between;
}

INLINE float2 blend(const global float2 *amplitudes, Between between)
{
    return amplitudes[between.first] * (1 - between.share) +
           amplitudes[between.second] * between.share;
}

INLINE float2 amplitude_at(Plane amplitudes, int peak, Tiling tiling, Between across, Between down)
{
    const global float2 *tiles = (global float2 *)row_at(amplitudes, peak);
    return blend(tiles + down.first * tiling.x.count, across) * (1 - down.share) +
           blend(tiles + down.second * tiling.x.count, across) * down.share;
}

// Writes the sine's amplitude in each tile, with its phase at the plane's corner. Returns the power
// that this leaves in each bin near the peak.
INLINE float fit_sine(const Survey *survey, Plane spectra, Candidate bin, float2 offset, Peak peak,
                      global float2 *amplitudes)
{
    const Tiling tiling = survey->tiling;
    const int tiles = tile_count(tiling);
    const int2 stride = (int2)((int)(survey->cell.x + 0.5f), (int)(survey->cell.y + 0.5f));
    float2 shape[9];
    float norm = 0, left = 0;
    for (int i = 0; i < 9; i++) {
        const int x = (i % 3 - 1) * stride.x, y = (i / 3 - 1) * stride.y;
        const float2 cells = ((float2)(x, y) - offset) / survey->cell;
        const float2 delay = cells * (lengths_of(tiling) - 1) / lengths_of(tiling);
        shape[i] = phasor(angle_of(-(delay.x + delay.y) / 2)) * lobe(cells.x) * lobe(cells.y);
        norm += squared(shape[i]);
    }
    // At the highest frequencies a peak and its mirror image are one.
    const bool is_double =
        bin.x % (size_of(tiling.x) / 2) == 0 && bin.y % (size_of(tiling.y) / 2) == 0;
    for (int tile = 0; tile < tiles; tile++) {
        float2 sum = 0;
        for (int i = 0; i < 9; i++) {
            const int3 at =
                fold(tiling, bin.x + (i % 3 - 1) * stride.x, bin.y + (i / 3 - 1) * stride.y);
            const float2 value =
                spectrum_row(spectra, tiling, tile, at.y)[at.x] * (float2)(1, at.z);
            sum += product(value, conjugate(shape[i]));
            left += squared(value);
        }
        left -= squared(sum) / norm;
        const int2 origin = origin_of(tiling, tile);
        amplitudes[tile] = product(sum, phasor(-(peak.x * origin.x + peak.y * origin.y))) *
                           (LEVEL / norm / (is_double ? 2 : 1));
    }
    return left / (9 * tiles);
}

// A median, which other peaks and ridges do not raise.
static float ring_power(const Survey *survey, Candidate peak, float radius)
{
    float powers[RING], median = 0;
    const float2 cells = radius * lengths_of(survey->tiling);
    for (uint i = 0; i < RING; i++)
        powers[i] = power_around(survey, peak, cells * phasor((2 * i + 1) * (0x80000000 / RING)));
    for (int i = 0; i < RING; i++) {
        int below = 0;
        UNROLL
        for (int j = 0; j < RING; j++)
            below += powers[j] < powers[i];
        median = below < RING / 2 ? MOST(median, powers[i]) : median;
    }
    return median;
}

// A pattern whose strength varies, as a halftone's does with the picture, has a skirt around its
// peak. The notch reaches as far as that stands above the ground beyond it.
INLINE float notch_radius(const Survey *survey, Candidate peak, float misfit)
{
    const float cell = 1.0f / LEAST(survey->tiling.x.length, survey->tiling.y.length);
    const float widest = 0.5f * sqrt(squared(frequency_of(survey->tiling, peak.x, peak.y)));
    float ground = INFINITY, radius = 0, nearest = 0;
    for (float ring = MOST(widest, 4 * cell); ring >= 4 * cell; ring *= 0.75f) {
        nearest = ring_power(survey, peak, ring);
        ground = LEAST(ground, nearest);
        radius = radius == 0 && nearest > SKIRT * ground ? ring : radius;
    }
    if (nearest < SKIRT_TOP * ground || misfit < 5e-5f * peak.power)
        radius = 0;
    if (misfit > MISFIT * nearest && misfit > 1e-3f * peak.power)
        radius = MOST(radius, 3 * cell);
    return LEAST(MOST(radius * 1.3f, peak.spread), 0.8f * widest);
}

// Keeps the strongest in order of strength, so that results do not depend on which was found first.
KERNEL(1, 1)
measure_peaks(INPUT(spectra), INPUT(power), INPUT(candidates), SHARED(counts), OUTPUT(peaks),
              OUTPUT(amplitudes), Tiling tiling)
{
    const Survey survey = make_survey(PLANE(power), tiling);
    const global Candidate *candidates = (global Candidate *)PLANE(candidates).start;
    global Counts *counts = (global Counts *)PLANE(counts).start;
    const int count = counts->peaks;
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        const Candidate bin = candidates[i];
        int rank = 0;
        for (int other = 0; other < count && rank < MOST_PEAKS; other++)
            rank += outranks(candidates[other], bin);
        if (rank == MOST_PEAKS)
            continue;
        const float2 offset = summit_offset(&survey, bin.x, bin.y);
        Peak peak = {((uint)bin.x << (32 - tiling.x.bits)) + angle_of(offset.x / size_of(tiling.x)),
                     ((uint)bin.y << (32 - tiling.y.bits)) +
                         angle_of(offset.y / size_of(tiling.y))};
        const float misfit = fit_sine(&survey, PLANE(spectra), bin, offset, peak,
                                      (global float2 *)row_at(PLANE(amplitudes), rank));
        // A notch would cost the picture more than a faint peak does.
        if (bin.power > 0.25f || counts->strong_and_broad)
            peak.radius = notch_radius(&survey, bin, misfit);
        peak.sine_share = peak.radius < WIDEST_SINE;
        peak.amplitude = sqrt(bin.power);
        peak.misfit = misfit / bin.power;
        peak.clarity = bin.power / ridge_power(&survey, bin, 1);
        ((global Peak *)PLANE(peaks).start)[rank] = peak;
        if (peak.radius > 0)
            atomic_inc(&counts->notches);
    }
}
