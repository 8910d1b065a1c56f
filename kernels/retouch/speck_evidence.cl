// Whether a shape is a speck, as log odds. The weights are a logistic fit to made-up dust on
// footage and photographs, clean and grainy. Dust is round, sharp, colourless and alone.

typedef struct {
    int area, contrast, clutter;
    float oversize; // its area over that of the largest usual speck
    float stretch;  // its longer side over its shorter
    Looks looks;
    Tint tint;
    float noise, coarse_noise;
} Suspect;

// The log of 1 + value, to 0.01. A CPU's own would take a good part of the time.
INLINE float ln1p(float value)
{
    const int bits = as_int(1 + MOST(value, 0.0f));
    const float rest = (bits & 0x7fffff) * 0x1p-23f;
    return M_LN2_F * ((bits >> 23) - 127 + rest * (1.3466f - 0.3466f * rest));
}

// What is left of a deviation without the part that noise explains.
INLINE float without(float deviation, float noise)
{
    return sqrt(MOST(deviation * deviation - noise * noise, 0.0f));
}

INLINE float raggedness(const Suspect *suspect)
{
    return ln1p(suspect->looks.outline / sqrt(suspect->area + 2.0f) - 1);
}

// Among millions of grains, some clump together like a faint speck.
INLINE float odds_of_grain(float height, int area, float coarse_noise)
{
    return 0.8f * MOST(9 - height * sqrt((float)area) / coarse_noise, 0.0f);
}

// A full stop, or the dot on an i, looks just like dust but for the letters beside it.
INLINE float odds_of_print(Strokes strokes)
{
    return strokes.is_in_letter ? INFINITY : 2.0f * MOST(strokes.count - 3, 0);
}

// What touches the frame's edge may go on beyond it, most of all in company, as titles scroll in.
INLINE float odds_of_entering(int clutter)
{
    return 2.5f + 2.5f * ln1p(clutter);
}

INLINE float odds_in_still(const Suspect *suspect, float2 texture)
{
    const Looks looks = suspect->looks;
    const float size = ln1p(suspect->area - 1), noise = suspect->noise;
    const float halo = CLAMP(-looks.blur, 0.0f, 0.1f); // that sharpening leaves around real detail
    return 0.3f + 1.82f * ln1p(looks.height - 1) + 1.06f * size -
           3.47f * size * CLAMP(looks.blur, -0.1f, 1.0f) - 26.5f * halo -
           3.36f * raggedness(suspect) - 1.44f * ln1p(suspect->stretch - 1) -
           5.5f * ln1p(suspect->oversize - 1) - 0.42f * ln1p(suspect->clutter / 2.0f) -
           26.4f * LEAST(suspect->tint.added / looks.height, 1.0f) + 2.13f * suspect->tint.drained -
           1.1f * ln1p(without(texture.x, 2 * noise)) -
           1.55f * (ln1p(texture.y) - ln1p(3 * noise)) - 0.79f * (ln1p(2 * noise) - M_LN2_F);
}

// Fine noise averages out over a shape's area; coarse noise and wrong motion do not.
INLINE float doubt(const Suspect *suspect, float misfit)
{
    const float rest = without(misfit, 1.6f * suspect->noise), fine = 0.3f * suspect->noise;
    const float coarse = 1.5f * suspect->coarse_noise;
    return ln1p(sqrt(rest * rest + fine * fine + coarse * coarse / suspect->area));
}

INLINE float odds_in_video(const Suspect *suspect, Likeness first, Likeness second,
                           float still_odds, int alike)
{
    const Looks looks = suspect->looks;
    const float unexplained = LEAST(first.least_novelty, second.least_novelty) / looks.height;
    const float odds = -7.1f + 2.42f * ln1p(LEAST(first.novelty, second.novelty)) +
                       2.46f * CLAMP(unexplained, 0.0f, 1.0f) + 1.66f * ln1p(suspect->contrast) -
                       2.68f * doubt(suspect, MOST(first.misfit, second.misfit)) -
                       1.34f * doubt(suspect, LEAST(first.misfit, second.misfit)) +
                       0.81f * ln1p(looks.spread) + 1.5f * ln1p(suspect->area - 1) -
                       2.71f * raggedness(suspect) - 0.7f * ln1p(suspect->stretch - 1) -
                       4 * ln1p(suspect->oversize - 1) - 0.69f * ln1p(suspect->clutter / 2.0f) -
                       1.94f * ln1p(suspect->tint.added / 2) + 3.29f * suspect->tint.drained;

    // Where motion has not been found, a hand or a foot is news as well. Then a shape must look
    // like dust, and must not have merely moved within the window.
    const float misfit = without(LEAST(first.misfit, second.misfit), 1.6f * suspect->noise);
    const float lost = LEAST(misfit / 12, 1.0f) * LEAST(1.4f * misfit / (looks.spread + 1), 1.0f);
    const float2 added =
        (float2)(alike - first.alike, alike - second.alike) / (0.7f * suspect->area);
    const float2 moved = 1 - CLAMP(added, 0.0f, 1.0f);
    return odds - lost * (MOST(odds - still_odds - 3, 0.0f) + 3 * (moved.x + moved.y));
}
