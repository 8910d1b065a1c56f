// The light's colour is first guessed from each channel's highlights, and then from the bright
// cells whose colour is near that guess. knobs: the strength, the frames of smoothing, and whether
// the user has chosen what is neutral.

#define DARKEST 0.03f
#define MOST_GAIN 4.0f
#define TINT 0.1f  // a cell this far from the guess has a quarter of a vote
#define QUORUM 4   // votes that count as much as the guess
#define JUMP 0.05f // of the light and of the whole frame's colour at once: a cut
#define SCALE 3.3f // keeps 32nd powers in the range of a float

INLINE float3 squared_five_times(float3 value)
{
    UNROLL
    for (int i = 0; i < 5; i++)
        value *= value;
    return value;
}

INLINE float3 logarithms(float3 colour)
{
    colour = MOST(colour, DARKEST);
    return native_log(colour / luma_of(colour));
}

// Clipped highlights and titles are white in any light. Only where they are most of the picture are
// they its paper or its snow.
INLINE void weigh_cells(const global Survey *survey, float *weights, local float4 *scratch)
{
    float4 sums = 0;
    EACH_OWN (i) {
        weights[i] = ramp(survey->cells[OWN_CELL(i)].top.w, 0.9f, 0.93f);
        sums.xy += (float2)(weights[i], 1) * in_picture(survey, OWN_CELL(i));
    }
    sums = sum_all(sums, scratch);
    float say = sums.x / MOST(sums.y, 1.0f);
    UNROLL
    for (int i = 0; i < 4; i++)
        say = say > 0.01f ? say * say : 0;
    EACH_OWN (i)
        weights[i] = (1 - weights[i] + weights[i] * say) * in_picture(survey, OWN_CELL(i));
}

INLINE float3 top_of(const global Survey *survey, int cell)
{
    const float3 top = survey->cells[cell].top.xyz;
    return CLAMP(top, DARKEST, 1.1f);
}

INLINE float3 find_light(const global Survey *survey, local float4 *scratch)
{
    float weights[SHARE];
    weigh_cells(survey, weights, scratch);
    float4 sums = 0x1p-120f;
    EACH_OWN (i)
        sums += (float4)(squared_five_times(top_of(survey, OWN_CELL(i)) * SCALE), 1) * weights[i];
    sums = sum_all(sums, scratch);
    const float3 guess = native_exp(native_log(sums.xyz / sums.w) * (1.0f / 32)) / SCALE;

    const float3 per_guess = 1 / guess;
    sums = 0x1p-60f;
    EACH_OWN (i) {
        const float3 top = top_of(survey, OWN_CELL(i)), balanced = top * per_guess;
        const float tint = spread_of(balanced) / (TINT * most_of(balanced));
        const float level = LEAST(least_of(balanced), 1.0f);
        const float vote = level * level / (1 + tint * tint);
        const float unclipped = 0.02f + ramp(most_of(top), 0.99f, 0.96f);
        sums += (float4)(top, 1) * (vote * vote * unclipped * weights[i]);
    }
    sums = sum_all(sums, scratch);
    const float3 voted = sums.xyz * (luma_of(guess) / luma_of(sums.xyz));
    return guess + (voted - guess) * (sums.w / (sums.w + QUORUM));
}

JUDGE_KERNEL
{
    local Thumbs thumbs;
    local float4 scratch[GROUP_SCRATCH];
    const Change change =
        compare_with_memory(SURVEY, MEMORY(before), remembers, MEMORY(memory), &thumbs, scratch);
    const float3 light = find_light(SURVEY, scratch);
    if (get_local_id(0) > 0)
        return;

    // No light is as strongly coloured as a title card, or a frame full of grass.
    const float belief = knobs.z > 0 ? 1 : ramp(most_of(light) / least_of(light), 2.8f, 2.1f);
    const float3 cast = logarithms(light) * belief;
    float4 state = change.is_cut ? 0 : MEMORY(before)->own[0];
    const float3 shift = logarithms(change.now.xyz) - logarithms(change.before.xyz);
    if (spread_of(shift) > JUMP && spread_of(cast - state.xyz) > JUMP)
        state = 0;
    // The dark frames of a fade say little.
    state = follow(state, cast, 0.001f + ramp(most_of(light), 0.05f, 0.3f), knobs.y);
    MEMORY(memory)->own[0] = state;
    const float3 removed = native_exp(state.xyz * knobs.x), gains = luma_of(removed) / removed;
    *(global float4 *)PLANE(table).start = (float4)(LEAST(gains, MOST_GAIN), 0);
}
