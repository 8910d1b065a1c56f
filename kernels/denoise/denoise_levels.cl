// Settles a plane's Levels.

#define MOST_FRAMES 8
#define REPEAT_CHANGE 0.6f // deviations; new noise changes some 4x4 pixels by more than twice that
#define MOST_REPEATS 4     // unless they are exact; more mean that the noise has stopped
#define TEXTURE_LEAK 0.25f // of a frame's texture, that is left after a good prediction
#define LEAST_NOISE 0.25f
#define STATE_LEVEL 256

// The rows of `noises`.
enum {
    SPATIAL,
    FLATTEST,
    WITH_CLIPPED,
    CALM,
    USUAL
};

#define BANDS(row) vload3(0, (const global float *)row_at(PLANE(noises), row))

// Shading and motion look like coarse noise. So believe no more than follows from the finer bands.
INLINE float3 plausible(float3 bands)
{
    bands.z = fmin(bands.z, bands.y * pow(fmax(bands.y / bands.x, 1.0f), 0.8f));
    return bands;
}

// Noise is as strong in the very flattest blocks as in the flat ones. Where it is not, even those
// hold texture, and the noise is weaker still. `with_clipped` counts clipped blocks too: on a page
// of white paper, all others are print.
INLINE float3 noise_in_still(float3 flat, float3 flattest, float3 with_clipped)
{
    const float evenness = fmin(1.05f * sqrt(flattest.x * flattest.y / (flat.x * flat.y)), 1.0f);
    float3 bands = fmin(flat * pow(evenness, 6), 1.7f * with_clipped);
    bands.y = fmin(bands.y, 2.5f * bands.x);
    return plausible(fmax(bands, LEAST_NOISE));
}

// `calm` and `usual` are what the prediction misses in a few of the blocks, and in most of them.
INLINE float3 noise_in_video(float3 spatial, float3 calm, float3 usual)
{
    // A codec leaves coarse noise, heaped in some blocks. That takes more filtering than its mean.
    const float unevenness = fmax(fmin(usual.x / calm.x, usual.y / calm.y), 1.0f);
    const float coarseness = clamp(2 * log(calm.z / calm.x), 0.0f, 1.0f);
    // Where even flat blocks hold more than the prediction misses, uneven misses are texture.
    const float bareness = clamp(2.5f - spatial.y / calm.y, 0.0f, 1.0f);
    const float factor = fmin(pow(1.02f * unevenness, 4 * coarseness * bareness), 3.5f);
    const float3 leak = TEXTURE_LEAK * spatial;
    const float3 rest = sqrt(fmax(calm * calm - leak * leak, calm * calm / 9));
    calm = fmax(rest, fmin(calm, rest.x));
    const float3 bands = plausible(fmin(calm, factor * spatial));
    // A camera's noise varies with brightness, but keeps its spectrum. What motion adds is coarser.
    const float3 rise = usual / calm;
    const float likeness = clamp(1 - 5 * (rise.y / rise.x - 1.05f), 0.0f, 1.0f);
    const float spread =
        fmin(pow(fmax(unevenness / 1.1f, 1.0f), 2 * likeness * bareness * (1 - coarseness)), 3.0f);
    return spread * fmax(bands, fmin(factor * bands, pow(factor, 0.45f) * bands.z));
}

KERNEL(1, 1)
set_levels(SHARED(noises), SHARED(last), SHARED(link), int may_have_past, SHARED(levels),
           float sigma, float strength, float level)
{
    const int2 link = may_have_past ? *(const global int2 *)PLANE(link).start : (int2)(0, 1);
    const bool has_past = !link.y;
    const global Levels *before = (const global Levels *)PLANE(last).start;
    const float4 last = has_past ? before->bands : (float4)0;
    // A guess from one frame may be far too high, and would make every frame a repeat.
    const bool is_sure = sigma > 0 || last.w > 0;
    const bool is_repeat = has_past && (!link.x || (is_sure && link.x <= REPEAT_CHANGE * last.y &&
                                                    before->repeats < MOST_REPEATS));
    float4 bands = (float4)(sigma, sigma, sigma, 0);
    if (sigma == 0 && !has_past) {
        bands.xyz = noise_in_still(BANDS(SPATIAL), BANDS(FLATTEST), BANDS(WITH_CLIPPED)) / level;
    } else if (sigma == 0) {
        const float3 now = noise_in_video(BANDS(SPATIAL), BANDS(CALM), BANDS(USUAL)) / level;
        const bool has_jumped = fmax(now.y / last.y, last.y / now.y) > 2;
        const float count = fmin(last.w + 1, has_jumped ? 2 : MOST_FRAMES);
        bands = is_repeat ? last : (float4)(mix(last.xyz, now, 1 / count), count);
    }

    global Levels *levels = (global Levels *)PLANE(levels).start;
    levels->bands = bands;
    levels->is_new = !is_repeat;
    levels->repeats =
        has_past && link.x <= REPEAT_CHANGE * last.y ? LEAST(before->repeats + 1, MOST_REPEATS) : 0;
    levels->drift = !has_past ? 1e4f : is_repeat ? 0 : 0.016f;
    const float3 logs = log(fmax(bands.xyz * strength, 0.01f) * STATE_LEVEL);
    for (int sum = 0; sum < 15; sum++) {
        // The bands' middles are at the sums 2.6, 5.7 and 9.6.
        const float coarser = logs.y + (logs.z - logs.y) * fmin((5.7f - sum) / 3.1f, 1.4f);
        const float finer =
            logs.y + (logs.x - logs.y) * fmin((sum - 5.7f) / 3.9f, logs.x < logs.y ? 1.5f : 1);
        levels->scales[sum] = exp(-2 * (sum < 6 ? coarser : finer));
    }
}
