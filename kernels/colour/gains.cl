// The table holds gains for red, green and blue. The first knob has its cells to a pixel.

typedef struct {
    float4 gain, change; // at the start of a span, and along it
} Local;

// Beyond the outer centres the gains keep their slope.
INLINE float4 gain_at(Plane table, float2 place)
{
    const int columns = table.width / 4;
    const int x = CLAMP((int)place.x, 0, MOST(columns - 2, 0));
    const int y = CLAMP((int)place.y, 0, MOST(table.height - 2, 0));
    const global float4 *upper = (const global float4 *)row_at(table, y) + x;
    if (columns == 1)
        return *upper;
    const global float4 *lower = (const global float4 *)row_at(table, y + 1) + x;
    const float4 left = upper[0] + (lower[0] - upper[0]) * (place.y - y);
    const float4 right = upper[1] + (lower[1] - upper[1]) * (place.y - y);
    return left + (right - left) * (place.x - x);
}

INLINE Local look_up(Plane table, const Recolouring *setup, int left, float y, int field)
{
    const float2 per_pixel = setup->knobs[0].xy;
    const float4 first = gain_at(table, (float2)(left + 0.5f, y + 0.5f) * per_pixel - 0.5f);
    const float4 next = gain_at(table, (float2)(left + SPAN + 0.5f, y + 0.5f) * per_pixel - 0.5f);
    const Local here = {first, next - first};
    return here;
}

INLINE Colour recolour(Colour samples, const Recolouring *setup, Local here, reals share)
{
    const Colour before = transform(samples, setup->to);
    Colour after = {before.a * (here.gain.x + here.change.x * share),
                    before.b * (here.gain.y + here.change.y * share),
                    before.c * (here.gain.z + here.change.z * share)};
    // A clipped channel rises no further than the others, so highlights turn neutral.
    reals peak = most_real(after.a, after.b);
    peak = most_real(peak, after.c);
    peak = IS_GRAY ? (reals)1 : least_real(peak, (reals)1);
    after.a = keep_highlight(after.a, before.a, 1, peak);
    after.b = keep_highlight(after.b, before.b, 1, peak);
    after.c = keep_highlight(after.c, before.c, 1, peak);
    return transform(after, setup->from);
}
