// Tells a printed screen, and the picture's own regularities, from the peaks taken together.

#define MOST_HARMONIC 16
#define PURE_MISFIT 5e-4f

// Makes way for a better fit, which takes `share`. For one work-item, once all peaks are measured.
INLINE void yield_peak(global Peak *peak, float share, global Counts *counts)
{
    peak->sine_share *= 1 - share;
    if (share > 0.5f && peak->radius > 0) {
        counts->notches--;
        peak->radius = 0;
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

// The strongest peak that lines of text make, or -1. Letters must show in enough probes to account
// for it, and a line screen's harmonics would pass for them.
INLINE int text_peak(const global Peak *peaks, int count, const global Counts *counts)
{
    const float2 strongest = turns_of(peaks[0]);
    for (int i = 0; i < LEAST(count, PROBED_PEAKS); i++) {
        const float2 turns = turns_of(peaks[i]);
        const int by_chance = 4 * probe_stride(peaks[i]); // large probes share their specks
        if (abs(counts->lettered[i]) > by_chance + peaks[i].amplitude / 3.5f &&
            !(i && are_parallel(turns, strongest) && squared(turns) > squared(strongest)))
            return i;
    }
    return -1;
}

// Those of slanted lines fold back from beyond the highest frequency, in another direction.
INLINE bool is_harmonic(Peak peak, Peak tooth)
{
    for (int times = -MOST_HARMONIC; times <= MOST_HARMONIC; times++)
        if (squared(turns_of((Peak){peak.x - times * tooth.x, peak.y - times * tooth.y})) < 1e-5f)
            return true;
    return are_parallel(turns_of(peak), turns_of(tooth));
}

// A pure sine that runs across a comb's lines is interference all the same.
INLINE bool is_foreign(Peak peak, Peak tooth, float prominence)
{
    return !is_harmonic(peak, tooth) && peak.clarity > 50 * prominence &&
           peak.misfit < PURE_MISFIT && peak.radius == 0;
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
    const int text = text_peak(peaks, count, counts);
    counts->is_own =
        has_dots ? 5 * counts->screened < PROBES * PROBES : text >= 0 || is_comb(peaks, count);
    const Peak own = peaks[MOST(text, 0)];
    if (counts->is_own) {
        for (int i = 0; i < count; i++)
            yield_peak(&peaks[i], has_dots || !is_foreign(peaks[i], own, prominence), counts);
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
