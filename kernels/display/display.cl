// Planes to 8-bit BGR0 for a BT.709 screen, with chroma interpolated linearly.
//
//   SHIFT  log2 of the pixels across that share a chroma sample
//   LIGHT  1 if colours change as light: for wide primaries and HDR

enum {
    CURVE_NONE,
    CURVE_POWER,
    CURVE_PQ,
    CURVE_HLG
};

#define PAPER_WHITE_NITS 203.0f
#define SCREEN_GAMMA 2.4f
#define KNEE 0.5f // of paper white; darker light is shown as it is

typedef struct {
    float4 red, green, blue;
} Matrix;

typedef struct {
    reals red, green, blue;
} Colour;

// For each pixel, its own chroma sample and the two beside that.
typedef struct {
    reals before, own, after;
} Neighbours;

// `down` of the way from one row to the next.
INLINE Neighbours chroma_neighbours(const global pixel *upper, const global pixel *lower,
                                    float down, int x, int width)
{
#define BLEND(above, below) ((above) + ((below) - (above)) * down)
    const int first = x >> SHIFT, count = MOST(REALS >> SHIFT, 1);
    const int left = MOST(first - 1, 0), right = LEAST(first + count, width - 1);
    const float before = BLEND(upper[left], lower[left]), after = BLEND(upper[right], lower[right]);
#if WIDE
    typedef VECTOR(pixel, REALS >> SHIFT) samples;
    typedef VECTOR(int, REALS >> SHIFT) sample_wholes;
    typedef VECTOR(float, REALS >> SHIFT) sample_reals;
#define SAMPLES(row) TO(sample_reals, TO(sample_wholes, *(const global samples *)((row) + first)))
    const sample_reals loaded = BLEND(SAMPLES(upper), SAMPLES(lower));
    Neighbours result;
    UNROLL
    for (int i = 0; i < REALS; i++) {
        const int own = i >> SHIFT;
        result.before[i] = own > 0 ? loaded[own - 1] : before;
        result.own[i] = loaded[own];
        result.after[i] = own + 1 < count ? loaded[own + 1] : after;
    }
#else
    const Neighbours result = {before, BLEND(upper[first], lower[first]), after};
#endif
    return result;
}

// A pixel's position in the chroma plane is (x / 2^SHIFT + siting.x, y).
INLINE reals chroma_at(Plane plane, int x, float y, float siting)
{
    const int top = (int)(y + 1) - 1;
    const Neighbours near = chroma_neighbours((const global pixel *)nearest_row(plane, top),
                                              (const global pixel *)nearest_row(plane, top + 1),
                                              y - top, x, plane.width);
    reals own = near.own;
#if SHIFT
    wholes column = x + LANE_NUMBERS;
    reals across = TO(reals, column & ((1 << SHIFT) - 1)) / (1 << SHIFT) + siting;
    reals after = (column >> SHIFT) + 1 < plane.width ? near.after : own;
    own += (across < 0 ? own - near.before : after - own) * across;
#endif
    return own;
}

INLINE reals weigh(float4 factors, Colour colour)
{
    return factors.w + colour.red * factors.x + colour.green * factors.y + colour.blue * factors.z;
}

INLINE Colour transform(Matrix matrix, Colour colour)
{
    const Colour result = {weigh(matrix.red, colour), weigh(matrix.green, colour),
                           weigh(matrix.blue, colour)};
    return result;
}

INLINE reals within(reals value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

#if LIGHT

// The curves of BT.2100. Paper white is 1, but HLG's light is still the scene's, from 0 to 1.
INLINE reals light_of(reals signal, int curve, float exponent)
{
    signal = within(signal, 0, 1);
    if (curve == CURVE_HLG) {
        reals bright =
            power_of_two((signal - 0.55991073f) * (M_LOG2E_F / 0.17883277f)) + 0.28466892f;
        return signal > 0.5f ? bright * (1 / 12.0f) : signal * signal * (1 / 3.0f);
    }
    reals root = power(signal, curve == CURVE_PQ ? 1 / 78.84375f : exponent);
    if (curve == CURVE_POWER)
        return root;
    return power((root - 0.8359375f) / (18.8515625f - 18.6875f * root), 1 / 0.1593017578f) *
           (10000 / PAPER_WHITE_NITS);
}

INLINE Colour scaled(Colour colour, reals gain)
{
    const Colour result = {colour.red * gain, colour.green * gain, colour.blue * gain};
    return result;
}

// Bends smoothly away at the knee, to reach 1 at the peak. One gain for all channels keeps the hue.
INLINE Colour tone_map(Colour light, float peak)
{
    reals brightest = MOST(light.red, light.green);
    brightest = MOST(brightest, light.blue);
    brightest = brightest > KNEE ? brightest : KNEE;
    reals excess = brightest - KNEE;
    reals squeeze = 1 + excess * (1 / (1 - KNEE) - 1 / (peak - KNEE));
    return scaled(light, (KNEE * squeeze + excess) / (squeeze * brightest));
}

INLINE Colour for_screen(Colour signal, Matrix to_screen, int curve, float exponent, float peak)
{
    Colour light = {light_of(signal.red, curve, exponent), light_of(signal.green, curve, exponent),
                    light_of(signal.blue, curve, exponent)};
    light = transform(to_screen, light);
    if (curve == CURVE_HLG)
        light =
            scaled(light, peak * power(weigh((float4)(0.2126f, 0.7152f, 0.0722f, 0), light), 0.2f));
    if (curve != CURVE_POWER)
        light = tone_map(light, peak);
    const Colour result = {power(light.red, 1 / SCREEN_GAMMA), power(light.green, 1 / SCREEN_GAMMA),
                           power(light.blue, 1 / SCREEN_GAMMA)};
    return result;
}

#endif

INLINE wholes level(reals signal)
{
    return round_pixel(within(signal * 255, 0, 255)) & 255;
}

// `siting` places a pixel in the chroma planes: x is added across, and a row is at y * row + z.
PIXEL_KERNEL display(INPUT(luma), INPUT(first), INPUT(second), OUTPUT(target), float4 siting,
                     Matrix to_signal, Matrix to_screen, int curve, float exponent, float peak)
{
    const Plane luma = PLANE(luma);
    const int top = get_global_id(1) * EACH_ROWS;
    for (int y = top; y < LEAST(top + EACH_ROWS, luma.height); y++) {
        const float chroma_y = y * siting.y + siting.z;
        const int step = get_global_size(0) * REALS;
        for (int x = get_global_id(0) * REALS; x < luma.width; x += step) {
            Colour colour = {load_reals(row_at(luma, y), x, PIXEL_BYTES),
                             chroma_at(PLANE(first), x, chroma_y, siting.x),
                             chroma_at(PLANE(second), x, chroma_y, siting.x)};
            colour = transform(to_signal, colour);
#if LIGHT
            colour = for_screen(colour, to_screen, curve, exponent, peak);
#endif
            *(global wholes *)(row_at(PLANE(target), y) + 4 * x) =
                level(colour.blue) | level(colour.green) << 8 | level(colour.red) << 16;
        }
    }
}
