// Herringbone is a carrier that drifts while the picture is scanned. Each row holds a clean sine,
// but its phase wanders from row to row, which smears the peak into an upright streak. So each row
// gets a sine of its own.

#define STREAK_CELLS 3 // to either side
#define BANDS 32       // of the spectrum's rows, summed side by side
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

CELL_KERNEL sum_bands(INPUT(power), OUTPUT(bands))
{
    const Plane power = PLANE(power);
    EACH_CELL (i, band, DIVIDE_UP(power.width, REALS), BANDS) {
        reals sum = 0;
        for (int y = band; y < power.height; y += BANDS)
            sum += ((global reals *)row_at(power, y))[i];
        ((global reals *)row_at(PLANE(bands), band))[i] = sum;
    }
}

KERNEL(GROUP, 1)
choose_streak(INPUT(power), INPUT(bands), INPUT(peaks), SHARED(counts), Tiling tiling,
              float prominence, float least_frequency)
{
    local reals sums[MOST_POINTS / 2 / REALS + 1];
    local Choice choices[GROUP];
    const Survey survey = make_survey(PLANE(power), tiling);
    for (int i = get_local_id(0); i * REALS < survey.power.width; i += GROUP) {
        reals sum = 0;
        UNROLL
        for (int band = 0; band < BANDS; band++)
            sum += ((global reals *)row_at(PLANE(bands), band))[i];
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
    if (get_local_id(0) || !best.index || counts->ruling > 0 ||
        tiling.x.length < 16 * LEAST_SEGMENTS)
        return;
    const uint streak = (uint)best.index << (32 - tiling.x.bits);
    // Upright lines of text, and columns of letters, make a streak too.
    for (int i = 0; i < peak_count(PLANE(counts)) && counts->is_own; i++)
        if (peaks[i].sine_share == 0 && is_in_streak(peaks[i], streak, tiling) &&
            (peaks[i].misfit > PURE_MISFIT || is_harmonic(peaks[i], peaks[0])))
            return;
    const float explained = explained_power(&survey, peaks, peak_count(PLANE(counts)), streak);
    const float rest = band_power(columns, best.index, reach) - 1.03f * explained;
    const float ground = ground_beside(columns, best.index, reach);
    counts->streak_share = fade_in((rest - ground) / (prominence / 60 * ground + 0.5f));
    counts->streak = counts->streak_share > 0 ? streak : 0;
}

INLINE int segment_length(Plane source)
{
    return 16 * DIVIDE_UP(source.width, 16 * MOST_SEGMENTS);
}

// Cuts each row into segments, and finds the streak's frequency in each. It takes the steps between
// pixels, which the picture's slow changes hardly reach. A segment's real and imaginary parts each
// get a row of `segments`.
CELL_KERNEL sum_segments(INPUT(source), INPUT(counts), OUTPUT(segments))
{
    const Plane source = PLANE(source), segments = PLANE(segments);
    const uint streak = ((global Counts *)PLANE(counts).start)->streak;
    if (!streak)
        return;
    const int length = segment_length(source);
    const float2 turn = phasor(-streak * REALS);
    EACH_CELL (i, y, source.width / length, segments.width) {
        const global uchar *row = nearest_row(source, y);
        Complex sum = {0, 0}, wave = phasors(TO(naturals, i * length + LANE_NUMBERS) * -streak);
        for (int x = i * length; x < (i + 1) * length; x += REALS, wave = turned(wave, turn)) {
            const reals step =
                load_nearest(row, x + 1, source.width) - load_reals(row, x, PIXEL_BYTES);
            sum = (Complex){sum.re + step * wave.re, sum.im + step * wave.im};
        }
        ((global float *)row_at(segments, 2 * i))[y] = sum_of_lanes(sum.re);
        ((global float *)row_at(segments, 2 * i + 1))[y] = sum_of_lanes(sum.im);
    }
}

// The segments of a row in each lane, and how much each counts.
typedef struct {
    Complex sums[MOST_SEGMENTS];
    reals weights[MOST_SEGMENTS];
    int count;
} Segments;

INLINE naturals angles_of(reals turns)
{
    return TO(naturals, TO(wholes, turns * TURN));
}

// Their weighted mean, if each has turned by `twist` from the one before.
static Complex untwisted(const Segments *segments, reals twist)
{
    const Complex step = phasors(angles_of(-twist));
    Complex sum = {0, 0};
    reals total = 0;
    for (int i = segments->count - 1; i >= 0; i--) {
        sum = plus(times(sum, step), scaled(segments->sums[i], segments->weights[i]), 1);
        total += segments->weights[i];
    }
    return scaled(sum, quotient(1, total));
}

// The best of `steps` to either side of `twist`, and then the top of the parabola there.
INLINE reals best_twist(const Segments *segments, reals twist, int steps)
{
    const float step = 0.25f / segments->count;
    reals best = twist, highest = 0, before = 0, here = 0;
    for (int i = -steps - 1; i <= steps + 1; i++) {
        const reals after = energy_of(untwisted(segments, twist + i * step));
        const wholes is_best = here > MOST(highest, MOST(before, after)) && i > -steps;
        const reals lean = quotient(after - before, 2 * here - before - after);
        highest = is_best ? here : highest;
        best = is_best ? twist + step * (0.5f * lean + (float)(i - 1)) : best;
        before = here;
        here = after;
    }
    return best;
}

// Discounts the segments where the picture gets in the way. Returns the rows' coherence.
INLINE reals reweigh(Segments *segments, Complex mean, reals twist, reals least_misfit)
{
    const Complex step = phasors(angles_of(twist));
    const reals strength = energy_of(mean);
    reals coherence = 0;
    for (int i = 0; i < segments->count; i++, mean = times(mean, step)) {
        const reals misfit = energy_of(plus(segments->sums[i], mean, -1)) + 1e-9f;
        segments->weights[i] = quotient(1, misfit + least_misfit);
        coherence += quotient(strength, strength + misfit);
    }
    return coherence / (float)segments->count;
}

// From the first segment's sum to the sine that gives it.
INLINE Wave wave_of(float2 sum, float twist, float coherence, int length, uint streak)
{
    const float shift = twist / length;
    const uint turns = streak + angle_of(shift);
    const float2 gain =
        product(phasor(turns) - (float2)(1, 0), phasor(angle_of(shift * (length - 1) / 2))) *
        (mean_gain(shift, length) * length / 2);
    return (Wave){product(sum, conjugate(gain)) / (squared(gain) + 1e-3f), turns, coherence};
}

KERNEL(WIDE ? 1 : 32, 1) fit_waves(INPUT(source), INPUT(segments), INPUT(counts), OUTPUT(waves))
{
    const uint streak = ((global Counts *)PLANE(counts).start)->streak;
    const int item = get_global_id(0), length = segment_length(PLANE(source));
    if (!streak || item * REALS >= PLANE(segments).width)
        return;
    Segments segments;
    segments.count = PLANE(source).width / length;
    reals energy = 0, twist = 0, coherence = 0;
    for (int i = 0; i < segments.count; i++) {
        segments.sums[i] = (Complex){((global reals *)row_at(PLANE(segments), 2 * i))[item],
                                     ((global reals *)row_at(PLANE(segments), 2 * i + 1))[item]};
        segments.weights[i] = 1;
        energy += energy_of(segments.sums[i]) / (float)segments.count;
    }
    Complex mean;
    for (int round = 0; round < 3; round++) {
        twist = best_twist(&segments, twist, round ? 1 : segments.count);
        mean = untwisted(&segments, twist);
        coherence = reweigh(&segments, mean, twist, energy / 50);
    }
    const reals results[] = {mean.re, mean.im, twist, coherence};
    for (int lane = 0; lane < REALS; lane++) {
        const float *own = (const float *)results + lane;
        ((global Wave *)PLANE(waves).start)[item * REALS + lane] =
            wave_of((float2)(own[0], own[REALS]), own[2 * REALS], own[3 * REALS], length, streak);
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
    counts->streak_share *= fade_in(coherent / (enough * rows));
    for (int i = 0; i < peak_count(PLANE(counts)); i++)
        if (is_in_streak(peaks[i], counts->streak, tiling))
            yield_peak(&peaks[i], counts->streak_share, counts);
}
