// Tells a printed screen, and the picture's own regularities, from the peaks taken together.

#define OWN_PERIOD 12 // pixels; bricks, blinds and lines of text are mostly coarser
#define SCREEN_AMPLITUDE 8
#define PROBE_SIDE 24 // samples
#define LEAST_DOTS 48 // of a coarse screen, along the plane; fewer could show no picture

// Makes way for a better fit, which takes `share`. For one work-item, once all peaks are measured.
INLINE void yield_peak(global Peak *peak, float share, global Counts *counts)
{
    peak->sine_share *= 1 - share;
    if (share > 0.5f && peak->radius > 0) {
        counts->notches--;
        peak->radius = 0;
    }
}

INLINE bool is_coarse(float2 turns)
{
    return squared(turns) * (OWN_PERIOD * OWN_PERIOD) < 1;
}

// Strong and clear, but no pure sine.
INLINE bool is_modulated(Peak peak, float prominence)
{
    return peak.amplitude > SCREEN_AMPLITUDE && peak.clarity > 5 * prominence &&
           peak.misfit > 1e-3f;
}

// Lines whose width follows the picture make one very strong peak, with a wide skirt.
INLINE bool is_line_screen(Peak peak, float prominence)
{
    return !is_coarse(turns_of(peak)) && peak.amplitude > 6 * SCREEN_AMPLITUDE &&
           is_modulated(peak, prominence) &&
           peak.radius * peak.radius > squared(turns_of(peak)) / 100;
}

// Dots make two strongest peaks of one ruling, whose strength follows the picture.
INLINE bool is_dot_screen(const global Peak *peaks, int count, float prominence)
{
    if (count < 2)
        return false;
    const float ruling = squared(turns_of(peaks[0]));
    if (DISTANCE(ruling, squared(turns_of(peaks[1]))) > ruling / 5)
        return false;
    const float radius = LEAST(peaks[0].radius, peaks[1].radius);
    return radius * radius > ruling / 100 ||
           (is_modulated(peaks[0], prominence / 2) && is_modulated(peaks[1], prominence / 2));
}

// Whether both sines show in a window of about four periods around `middle`.
INLINE bool shows_dots(Plane source, int2 middle, Peak first, Peak second)
{
    const int stride = (int)(1 / (6 * sqrt(squared(turns_of(first)))) + 0.9f);
    const int2 last = (int2)(source.width, source.height) - 1;
    const int level = PIXEL_AT(source, middle.x, middle.y);
    float4 sines = 0;
    float2 moments = 0;
    NO_UNROLL
    for (uint i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        const int2 place = (int2)(i % PROBE_SIDE, i / PROBE_SIDE) - PROBE_SIDE / 2;
        const int x = CLAMP(middle.x + place.x * stride, 0, last.x);
        const int y = CLAMP(middle.y + place.y * stride, 0, last.y);
        const float2 tent =
            (1 - fabs((float2)(place.x, place.y) * (2.0f / PROBE_SIDE))) * (2.0f / PROBE_SIDE);
        const float weight = tent.x * tent.y;
        const float value = (float)(PIXEL_AT(source, x, y) - level) / LEVEL;
        sines += (float4)(phasor(first.x * x + first.y * y), phasor(second.x * x + second.y * y)) *
                 (weight * value);
        moments += (float2)(value, value * value) * weight;
    }
    const float variance = moments.y - moments.x * moments.x;
    return LEAST(squared(sines.xy), squared(sines.zw)) > 0.02f * (variance + 1);
}

// A checked shirt or a tiled floor has a screen's peaks, but is only a part of the picture.
CELL_KERNEL probe_screen(INPUT(source), INPUT(peaks), SHARED(counts), float prominence)
{
    const Plane source = PLANE(source);
    const global Peak *peaks = (global Peak *)PLANE(peaks).start;
    if (!is_dot_screen(peaks, peak_count(PLANE(counts)), prominence))
        return;
    const float2 turns = turns_of(peaks[0]);
    if (is_coarse(turns) && sqrt(squared(turns)) * MOST(source.width, source.height) < LEAST_DOTS)
        return;
    EACH_CELL (x, y, PROBES, PROBES) {
        const int2 middle =
            (2 * (int2)(x, y) + 1) * (int2)(source.width, source.height) / (2 * PROBES);
        if (shows_dots(source, middle, peaks[0], peaks[1]))
            atomic_inc(&((global Counts *)PLANE(counts).start)->screened);
    }
}

INLINE bool are_parallel(float2 a, float2 b)
{
    const float cross = a.x * b.y - a.y * b.x;
    return cross * cross < 1e-3f * squared(a) * squared(b);
}

// Lines of text make a comb: strong harmonics of a coarse period, which interference has not.
INLINE bool is_comb(const global Peak *peaks, int count)
{
    const float2 strongest = turns_of(peaks[0]);
    bool has_coarse_step = is_coarse(strongest);
    int teeth = 1;
    for (int i = 1; i < count && 8 * peaks[i].amplitude > peaks[0].amplitude; i++) {
        const float2 turns = turns_of(peaks[i]);
        if (!are_parallel(strongest, turns))
            continue;
        teeth++;
        has_coarse_step |= is_coarse(turns - strongest) || is_coarse(turns + strongest);
    }
    return teeth >= 3 && has_coarse_step;
}

// A pure sine that runs across a comb's lines is interference all the same.
INLINE bool is_foreign(Peak peak, Peak tooth, float prominence)
{
    return !are_parallel(turns_of(peak), turns_of(tooth)) && peak.clarity > 50 * prominence &&
           peak.misfit < 5e-4f && peak.radius == 0;
}

// A screen may cover only part of a page, so it gets no sines. Below its ruling lie the beats
// between the inks' screens, and also the lines and columns of any text, which must stay.
INLINE void judge_in_screen(global Peak *peak, float ruling, float prominence)
{
    const float2 turns = turns_of(*peak) / ruling;
    peak->sine_share = 0;
    if (squared(turns) > 0.8f)
        peak->radius = MOST(peak->radius, peak->amplitude > SCREEN_AMPLITUDE ? 0.3f * ruling : 0);
    else if (squared(turns) > 0.16f && peak->clarity > 3 * prominence)
        peak->radius = 0.035f * ruling;
    else
        peak->radius = 0;
}

// A sine that fits this well only stands on a rise in the picture's own spectrum.
INLINE bool has_false_skirt(Peak peak)
{
    return peak.radius > WIDEST_SINE / 2 &&
           peak.misfit < (peak.amplitude > SCREEN_AMPLITUDE ? 2e-3f : 2e-2f);
}

KERNEL(1, 1) judge_peaks(SHARED(peaks), SHARED(counts), float prominence)
{
    global Counts *counts = (global Counts *)PLANE(counts).start;
    global Peak *peaks = (global Peak *)PLANE(peaks).start;
    const int count = peak_count(PLANE(counts));
    if (!count)
        return;
    const bool has_dots = is_dot_screen(peaks, count, prominence);
    counts->is_own = has_dots ? 5 * counts->screened < PROBES * PROBES : is_comb(peaks, count);
    if (counts->is_own) {
        for (int i = 0; i < count; i++)
            yield_peak(&peaks[i], has_dots || !is_foreign(peaks[i], peaks[0], prominence), counts);
        return;
    }
    if (has_dots || is_line_screen(peaks[0], prominence)) {
        counts->ruling = sqrt(squared(turns_of(peaks[0])));
        counts->notches = count;
        for (int i = 0; i < count; i++)
            judge_in_screen(&peaks[i], counts->ruling, prominence);
        return;
    }
    // A peak must be the clearer, the more a mistake would cost. A coarse one is likely to be the
    // picture's own, and then so are its harmonics.
    bool has_own = false;
    for (int i = 0; i < count; i++) {
        if (has_false_skirt(peaks[i])) {
            peaks[i].radius = 0;
            peaks[i].sine_share = 1;
            counts->notches--;
        }
        const bool is_suspect = is_coarse(turns_of(peaks[i]));
        const float least = prominence * (is_suspect ? 50
                                          : has_own  ? 10
                                                     : LEAST(peaks[i].amplitude, 4));
        const float share = fade_in(peaks[i].clarity / least);
        has_own |= i == 0 && is_suspect && share == 0;
        yield_peak(&peaks[i], 1 - share, counts);
    }
}
