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

// The first value comes last, so that pixels with the same chroma share the rest.
INLINE reals add_weighed(reals sum, Colour colour, float4 row)
{
    return colour.a * row.x + (colour.b * row.y + (colour.c * row.z + sum));
}

// What lies beyond black or white, as it can in YUV, passes unchanged.
INLINE Colour recolour(Colour samples, const Recolouring *setup, Local here, reals share)
{
    const float4 *to = setup->to, *from = setup->from;
    const Colour before = {saturate(add_weighed(to[0].w, samples, to[0])),
                           saturate(add_weighed(to[1].w, samples, to[1])),
                           saturate(add_weighed(to[2].w, samples, to[2]))};
    const Colour after = {saturate(before.a * (here.gain.x + here.change.x * share)),
                          saturate(before.b * (here.gain.y + here.change.y * share)),
                          saturate(before.c * (here.gain.z + here.change.z * share))};
    // A clipped channel rises no further than the others, so highlights turn neutral.
    reals peak = most_real(after.a, after.b);
    peak = most_real(peak, after.c);
    const Colour change = {change_of(before.a, after.a, peak), change_of(before.b, after.b, peak),
                           change_of(before.c, after.c, peak)};
    const Colour result = {add_weighed(samples.a, change, from[0]),
                           add_weighed(samples.b, change, from[1]),
                           add_weighed(samples.c, change, from[2])};
    return result;
}
