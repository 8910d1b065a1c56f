// Tells a printed screen, and the picture's own regularities, from the peaks taken together.

#define OWN_PERIOD 12 // pixels; bricks, blinds and lines of text are mostly coarser
#define SCREEN_AMPLITUDE 8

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
    const float ruling = squared(turns_of(peaks[0]));
    if (count < 2 || DISTANCE(ruling, squared(turns_of(peaks[1]))) > ruling / 5)
        return false;
    const float radius = LEAST(peaks[0].radius, peaks[1].radius);
    return radius * radius > ruling / 100 ||
           (is_modulated(peaks[0], prominence) && is_modulated(peaks[1], prominence));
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
    if (count &&
        (is_dot_screen(peaks, count, prominence) || is_line_screen(peaks[0], prominence))) {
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
