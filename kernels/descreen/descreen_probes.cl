// What kind of pattern the strongest peaks suggest, and small windows all over the plane that look
// for it there.

#define OWN_PERIOD 12 // pixels; bricks, blinds and lines of text are mostly coarser
#define SCREEN_AMPLITUDE 8
#define PROBE_SIDE 24 // samples
#define LEAST_DOTS 48 // of a coarse screen, along the plane; fewer could show no picture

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

// A probe's samples are so far apart that they cover about four periods.
INLINE int probe_stride(Peak peak)
{
    return (int)(1 / (6 * sqrt(squared(turns_of(peak)))) + 0.9f);
}

// From a probe's middle, in samples.
INLINE int2 probe_place(uint i)
{
    return (int2)(i % PROBE_SIDE, i / PROBE_SIDE) - PROBE_SIDE / 2;
}

INLINE float probe_weight(int2 place)
{
    const float2 tent =
        (1 - fabs((float2)(place.x, place.y) * (2.0f / PROBE_SIDE))) * (2.0f / PROBE_SIDE);
    return tent.x * tent.y;
}

INLINE int2 within(Plane plane, int2 at)
{
    return (int2)(CLAMP(at.x, 0, plane.width - 1), CLAMP(at.y, 0, plane.height - 1));
}

INLINE float level_at(Plane plane, int2 at)
{
    at = within(plane, at);
    return (float)PIXEL_AT(plane, at.x, at.y) / LEVEL;
}

// Whether both sines show around `middle`.
INLINE bool shows_dots(Plane source, int2 middle, Peak first, Peak second)
{
    const int stride = probe_stride(first);
    const float level = level_at(source, middle);
    float4 sines = 0;
    float2 moments = 0;
    NO_UNROLL
    for (uint i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        const int2 at = within(source, middle + probe_place(i) * stride);
        const float weight = probe_weight(probe_place(i)), value = level_at(source, at) - level;
        sines += (float4)(phasor(first.x * at.x + first.y * at.y),
                          phasor(second.x * at.x + second.y * at.y)) *
                 (weight * value);
        moments += (float2)(value, value * value) * weight;
    }
    const float variance = moments.y - moments.x * moments.x;
    return LEAST(squared(sines.xy), squared(sines.zw)) > 0.02f * (variance + 1);
}

// The shortest step of whole pixels that stays near a sine's crest.
INLINE int2 step_along(float2 turns)
{
    const float2 tangent = (float2)(turns.y, -turns.x) / MOST(fabs(turns.x), fabs(turns.y));
    float2 step = rint(tangent);
    for (int length = 2; length < 5 && fabs(dot(step, turns)) > 0.02f; length++)
        step = rint(tangent * length);
    return convert_int2(step);
}

// Lines of text are rough along their length, and the gaps between them smooth, while interference
// leaves a picture as rough at its crests as in its troughs. Gives 1 for light letters, -1 for dark
// ones, or 0. Specks fall either way, and cancel.
INLINE int find_letters(Plane source, int2 middle, Peak peak, Peak other)
{
    const int stride = probe_stride(peak);
    const int2 along = stride * step_along(turns_of(peak));
    // A third difference, weighted so that the other peak's sine cancels.
    const float inner = 1 + 2 * phasor(other.x * along.x + other.y * along.y).x;
    float2 swing = 0, sine = 0, window = 0;
    float roughness = 0, level = 0;
    OVERLAP_LOADS
    for (uint i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        const int2 at = within(source, middle + probe_place(i) * stride);
        const float weight = probe_weight(probe_place(i)), here = level_at(source, at);
        const float difference =
            fabs(level_at(source, at - along) - level_at(source, at + 2 * along) +
                 inner * (level_at(source, at + along) - here));
        const float2 wave = phasor(peak.x * at.x + peak.y * at.y) * weight;
        swing += wave * difference;
        sine += wave * here;
        window += wave;
        roughness += weight * difference;
        level += weight * here;
    }
    sine -= window * level;
    const float agreement = dot(swing, sine);
    const float least = MOST(0.4f * roughness, 0.3f * peak.amplitude);
    if (agreement * agreement <= least * least * squared(sine))
        return 0;
    return agreement > 0 ? 1 : -1;
}

// A checked shirt or a tiled floor has a screen's peaks, but is only a part of the picture. Small
// print has the peaks of interference.
CELL_KERNEL probe_pattern(INPUT(source), INPUT(peaks), SHARED(counts), float prominence)
{
    const Plane source = PLANE(source);
    const global Peak *peaks = (global Peak *)PLANE(peaks).start;
    global Counts *counts = (global Counts *)PLANE(counts).start;
    const int count = peak_count(PLANE(counts));
    const bool has_dots = is_dot_screen(peaks, count, prominence);
    if (has_dots && is_coarse(turns_of(peaks[0])) &&
        sqrt(squared(turns_of(peaks[0]))) * MOST(source.width, source.height) < LEAST_DOTS)
        return;
    EACH_CELL (x, row, PROBES, PROBES * LEAST(count, PROBED_PEAKS)) {
        const int y = row % PROBES, i = row / PROBES;
        const int2 middle =
            (2 * (int2)(x, y) + 1) * (int2)(source.width, source.height) / (2 * PROBES);
        if (has_dots && i == 0 && shows_dots(source, middle, peaks[0], peaks[1]))
            atomic_inc(&counts->screened);
        if (!has_dots && peaks[i].amplitude > 1)
            atomic_add(&counts->lettered[i],
                       find_letters(source, middle, peaks[i], peaks[!i && count > 1]));
    }
}
