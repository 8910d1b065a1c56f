// Settles a plane's Levels.

#define MOST_FRAMES 8
#define REPEAT_CHANGE 0.6f // deviations; new noise changes some 4x4 pixels by more than twice that
#define STATE_LEVEL 256

#define BANDS(name) vload3(0, (const global float *)PLANE(name).start)

// Shading and motion look like coarse noise. So believe no more than follows from the finer bands.
INLINE float3 plausible(float3 bands)
{
    bands.z = fmin(bands.z, bands.y * pow(fmax(bands.y / bands.x, 1.0f), 0.8f));
    return bands;
}

// `calm` and `usual` are what the prediction misses in a few of the blocks, and in most of them.
INLINE float3 noise_in_video(float3 spatial, float3 calm, float3 usual)
{
    // A codec leaves coarse noise, heaped in some blocks. That takes more filtering than its mean.
    const float unevenness = fmax(fmin(usual.x / calm.x, usual.y / calm.y), 1.0f);
    const float coarseness = clamp(2 * log(calm.z / calm.x), 0.0f, 1.0f);
    const float factor = fmin(pow(1.02f * unevenness, 4 * coarseness), 3.5f);
    const float3 bands = plausible(fmin(calm, factor * spatial));
    return fmax(bands, fmin(factor * bands, pow(factor, 0.35f) * bands.z));
}

KERNEL(1, 1)
set_levels(SHARED(spatial), SHARED(calm), SHARED(usual), SHARED(last), SHARED(link),
           int may_have_past, SHARED(levels), float sigma, float strength, float level)
{
    const int2 link = may_have_past ? *(const global int2 *)PLANE(link).start : (int2)(0, 1);
    const bool has_past = !link.y;
    const float4 last = has_past ? ((const global Levels *)PLANE(last).start)->bands : (float4)0;
    const bool is_repeat = has_past && link.x <= REPEAT_CHANGE * last.y;
    float4 bands = (float4)(sigma, sigma, sigma, 0);
    if (sigma == 0 && !has_past) {
        bands.xyz = plausible(BANDS(spatial)) / level;
    } else if (sigma == 0) {
        const float3 now = noise_in_video(BANDS(spatial), BANDS(calm), BANDS(usual)) / level;
        const float count = fmin(last.w + 1, MOST_FRAMES);
        bands = is_repeat ? last : (float4)(mix(last.xyz, now, 1 / count), count);
    }

    global Levels *levels = (global Levels *)PLANE(levels).start;
    levels->bands = bands;
    levels->is_new = !is_repeat;
    levels->drift = has_past ? 0.016f : 1e4f;
    const float3 logs = log(bands.xyz * (strength * STATE_LEVEL));
    for (int sum = 0; sum < 15; sum++) {
        // The bands' middles are at the sums 2.6, 5.7 and 9.6.
        const float coarser = logs.y + (logs.z - logs.y) * fmin((5.7f - sum) / 3.1f, 1.4f);
        const float finer =
            logs.y + (logs.x - logs.y) * fmin((sum - 5.7f) / 3.9f, logs.x < logs.y ? 1.5f : 1);
        levels->scales[sum] = exp(-2 * (sum < 6 ? coarser : finer));
    }
}
