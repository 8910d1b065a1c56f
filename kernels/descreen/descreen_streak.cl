// Herringbone is a carrier that drifts while the picture is scanned. Each row holds a clean sine,
// but its phase wanders from row to row, which smears the peak into an upright streak. So each row
// gets a sine of its own.

#define STREAK_CELLS 3 // to either side
#define MOST_SEGMENTS 32
#define LEAST_SEGMENTS 8

typedef struct {
    float2 amplitude;
    uint turns;
    float coherence; // 1 if it is the same all along the row
} Wave;

INLINE reals wave_at(Wave wave, int x)
{
    return turned(phasors(TO(naturals, x + LANE_NUMBERS) * wave.turns), wave.amplitude).re;
}

INLINE bool is_in_streak(Peak peak, uint streak, Tiling tiling)
{
    return fabs(fabs(turns_of(peak).x) - streak / TURN) * tiling.x.length < STREAK_CELLS + 1;
}

// Of the columns from x - reach to x + reach.
static float band_power(const local float *columns, int x, int reach)
{
    float sum = 0;
    for (int i = x - reach; i <= x + reach; i++)
        sum += columns[i];
    return sum;
}

static float ground_beside(const local float *columns, int x, int reach)
{
    return MOST(band_power(columns, x - 3 * reach, reach),
                band_power(columns, x + 3 * reach, reach));
}

// That the sines in the streak account for, or that the search for a coarse one will.
INLINE float explained_power(const Survey *survey, const global Peak *peaks, int count, uint streak)
{
    const Tiling tiling = survey->tiling;
    const int across = (int)(2 * survey->cell.x + 0.5f), down = (int)(2 * survey->cell.y + 0.5f);
    float sum = 0;
    for (int i = 0; i < count; i++) {
        const bool is_taken = peaks[i].sine_share == 1 || is_coarse(turns_of(peaks[i]));
        if (peaks[i].radius > 0 || !is_taken || !is_in_streak(peaks[i], streak, tiling))
            continue;
        const int x = ((peaks[i].x >> (31 - tiling.x.bits)) + 1) / 2;
        const int y = ((peaks[i].y >> (31 - tiling.y.bits)) + 1) / 2;
        for (int v = y - down; v <= y + down; v++)
            for (int u = x - across; u <= x + across; u++)
                sum += power_at(survey, u, v);
    }
    return sum;
}

KERNEL(GROUP, 1)
choose_streak(INPUT(power), INPUT(peaks), SHARED(counts), Tiling tiling, float prominence,
              float least_frequency)
{
    local reals sums[MOST_POINTS / 2 / REALS + 1];
    local Choice choices[GROUP];
    const Survey survey = make_survey(PLANE(power), tiling);
    for (int i = get_local_id(0); i * REALS < survey.power.width; i += GROUP) {
        reals sum = 0;
        _Pragma("unroll 16") for (int y = 0; y < survey.power.height; y++) sum +=
            ((global reals *)row_at(survey.power, y))[i];
        sums[i] = sum;
    }
    AWAIT_POINTS();
    const local float *columns = (local float *)sums;
    const int size = size_of(tiling.x), reach = (int)(STREAK_CELLS * survey.cell.x + 0.5f);
    Choice best = {0, 0};
    for (int x = MOST(5 * reach, (int)(least_frequency * size) + 2 * reach) + get_local_id(0);
         x < size / 2 - 4 * reach; x += GROUP) {
        const float score = (columns[x] + band_power(columns, x, reach)) /
                            (ground_beside(columns, x, reach) + 0.01f);
        best = score > best.score ? (Choice){score, x} : best;
    }
    best = best_choice(best, choices);
    global Counts *counts = (global Counts *)PLANE(counts).start;
    const global Peak *peaks = (global Peak *)PLANE(peaks).start;
    if (get_local_id(0) || !best.index || counts->ruling > 0)
        return;
    const uint streak = (uint)best.index << (32 - tiling.x.bits);
    const float explained = explained_power(&survey, peaks, peak_count(PLANE(counts)), streak);
    const float rest = band_power(columns, best.index, reach) - 1.03f * explained;
    const float ground = ground_beside(columns, best.index, reach);
    counts->streak_share = fade_in((rest - ground) / (prominence / 60 * ground + 0.5f));
    counts->streak = counts->streak_share > 0 ? streak : 0;
}

// The steps between pixels, which the picture's slow changes hardly reach, at one frequency.
INLINE float2 segment_sum(const global uchar *row, int width, int left, int length, uint turns)
{
    Complex sum = {0, 0};
    for (int x = left; x < left + length; x += REALS) {
        const reals step = load_nearest(row, x + 1, width) - load_reals(row, x, PIXEL_BYTES);
        const Complex wave = phasors(TO(naturals, x + LANE_NUMBERS) * turns);
        sum = (Complex){sum.re + step * wave.re, sum.im - step * wave.im};
    }
    return (float2)(sum_of_lanes(sum.re), sum_of_lanes(sum.im));
}

// Their weighted mean, if each has turned by `twist` from the one before.
static float2 untwisted(const float2 *segments, const float *weights, int count, float twist)
{
    const float2 step = phasor(angle_of(-twist));
    float2 sum = 0;
    float total = 0;
    for (int i = count - 1; i >= 0; i--) {
        sum = product(sum, step) + weights[i] * segments[i];
        total += weights[i];
    }
    return sum / total;
}

// The best of `steps` to either side of `twist`, and then the top of the parabola there.
static float best_twist(const float2 *segments, const float *weights, int count, float twist,
                        float step, int steps)
{
    float best = twist, highest = 0, before = 0, here = 0;
    for (int i = -steps - 1; i <= steps + 1; i++) {
        const float after = squared(untwisted(segments, weights, count, twist + i * step));
        if (i > -steps && here > MOST(highest, MOST(before, after))) {
            highest = here;
            best = twist + step * (i - 1 + 0.5f * (after - before) / (2 * here - before - after));
        }
        before = here;
        here = after;
    }
    return best;
}

INLINE Wave fit_wave(const float2 *segments, int count, int length, uint streak)
{
    float weights[MOST_SEGMENTS], energy = 1e-9f;
    for (int i = 0; i < count; i++) {
        weights[i] = 1;
        energy += squared(segments[i]) / count;
    }
    // Later rounds discount the segments where the picture gets in the way.
    float twist = 0, coherence = 0;
    float2 mean = 0;
    for (int round = 0; round < 3; round++) {
        twist = best_twist(segments, weights, count, twist, 0.25f / count, round ? 1 : count);
        mean = untwisted(segments, weights, count, twist);
        const float2 step = phasor(angle_of(twist));
        float2 expected = mean;
        coherence = 0;
        for (int i = 0; i < count; i++, expected = product(expected, step)) {
            const float misfit = squared(segments[i] - expected);
            weights[i] = 1 / (misfit + energy / 50);
            coherence += squared(mean) / (squared(mean) + misfit + 1e-9f) / count;
        }
    }
    const float shift = twist / length;
    const uint turns = streak + angle_of(shift);
    const float2 gain =
        product(phasor(turns) - (float2)(1, 0), phasor(angle_of(shift * (length - 1) / 2))) *
        (mean_gain(shift, length) * length / 2);
    return (Wave){product(mean, conjugate(gain)) / (squared(gain) + 1e-3f), turns, coherence};
}

INLINE int segment_length(Plane source)
{
    return 16 * DIVIDE_UP(source.width, 16 * MOST_SEGMENTS);
}

CELL_KERNEL measure_rows(INPUT(source), INPUT(counts), OUTPUT(waves))
{
    const Plane source = PLANE(source);
    const uint streak = ((global Counts *)PLANE(counts).start)->streak;
    const int length = segment_length(source), count = source.width / length;
    EACH_CELL (item, band, 32, DIVIDE_UP(source.height, 32)) {
        const int y = 32 * band + item;
        if (!streak || y >= source.height)
            return;
        float2 segments[MOST_SEGMENTS];
        for (int i = 0; i < count; i++)
            segments[i] = segment_sum(row_at(source, y), source.width, i * length, length, streak);
        ((global Wave *)PLANE(waves).start)[y] = fit_wave(segments, count, length, streak);
    }
}

// Interference runs across the whole of most rows, which a fence or a striped shirt does not.
KERNEL(1, 1)
confirm_streak(INPUT(source), INPUT(waves), SHARED(peaks), SHARED(counts), Tiling tiling)
{
    global Counts *counts = (global Counts *)PLANE(counts).start;
    global Peak *peaks = (global Peak *)PLANE(peaks).start;
    const Plane source = PLANE(source);
    if (!counts->streak)
        return;
    const int segments = source.width / segment_length(source);
    const float by_chance = 0.33f + 2.0f / segments;
    const float enough = is_coarse((float2)(counts->streak / TURN, 0)) ? 0.65f : 0.45f;
    float coherent = 0;
    int rows = 0;
    for (int y = 0; y < source.height; y += DIVIDE_UP(source.height, 128), rows++)
        coherent += fade_in(((global Wave *)PLANE(waves).start)[y].coherence / by_chance);
    counts->streak_share *= segments < LEAST_SEGMENTS ? 0 : fade_in(coherent / (enough * rows));
    for (int i = 0; i < peak_count(PLANE(counts)); i++)
        if (is_in_streak(peaks[i], counts->streak, tiling))
            yield_peak(&peaks[i], counts->streak_share, counts);
}
