// From the cells' measures to each plane's inverse, and to a map of the noise.

#define ACTIVE 75.0f   // the variance, in levels, at which a cell counts half
#define CONSTANT 1e-4f // and below which it does not count at all
#define OUTLIER 30     // times the typical variance
#define COLOUR_POWER                                                                               \
    0.55f                // how far coloured noise goes on rising towards the picture's frequencies
#define MOST_COLOUR 4.0f // of the variance at the blur's limit to that at the grid's
#define MOST_NOISE 16.0f
#define SETTLING 0.15f // of a small change, in each frame
#define SAMPLES 4096

INLINE float4 cell_at(Plane cells, int x, int y)
{
    return ((const global float4 *)nearest_row(cells, y))[CLAMP(x, 0, cells.width / 4 - 1)];
}

// For a row of the cells' corners: a weighted mean of the 4x4 cells around each. Their largest
// would depend on where an edge lies in the grid, and shimmer as it moves.
INLINE void spread_row(Plane cells, Plane corners, int y)
{
    for (int x = get_local_id(0); x < corners.width / 2; x += GROUP) {
        float2 sum = 0;
        UNROLL
        for (int i = 0; i < 16; i++)
            sum += cell_at(cells, x - 2 + i % 4, y - 2 + i / 4).xz *
                   ((i % 4 % 3 ? 3 : 1) * (i / 4 % 3 ? 3 : 1) / 64.0f);
        ((global float2 *)row_at(corners, y))[x] = sum;
    }
}

// The cells that no probe takes into a border: left, top, right and bottom. The borders are in
// pixels of the frame.
INLINE float4 clear_cells(Plane cells, int4 borders, int2 frame)
{
    const float2 size = (float2)(cells.width / 4, cells.height);
    const float4 widths = convert_float4(borders) * (size / convert_float2(frame)).xyxy;
    const float4 margins = borders > 0 ? widths + 1.5f : 0;
    return (float4)(margins.xy, size - 1 - margins.zw);
}

#define OWN_SAMPLES (SAMPLES / GROUP)

// Within 0.06, which will do for a limit, and costs no call.
INLINE float rough_log2(float value)
{
    return as_int(value) * 0x1p-23f - 126.96f;
}

// The noise, the grain and the activity. Cells count by their activity, since that is where the
// inverse acts.
INLINE float3 estimate(Plane cells, float4 clear, float least_noise, local float4 *scratch)
{
    const int columns = cells.width / 4, total = columns * cells.height;
    const float spacing = MOST((float)total / SAMPLES, 1.0f);
    float4 own[OWN_SAMPLES], sum = 0;
    PTX_UNROLL
    for (int i = 0; i < OWN_SAMPLES; i++) {
        // Jittered, so that the samples do not fall into columns.
        const uint sample = i * GROUP + get_local_id(0);
        const int at = (sample + (sample * 40503 % 65536) * 0x1p-17f) * spacing;
        const int x = at % columns, y = at / columns;
        own[i] = cell_at(cells, x, y);
        const bool counts =
            x >= clear.x && y >= clear.y && x <= clear.z && y <= clear.w && own[i].x > CONSTANT;
        own[i].w = counts ? own[i].z / (own[i].z + ACTIVE) : 0;
        sum += (float4)(own[i].w * rough_log2(own[i].x), own[i].w, at < total, 0);
    }
    const float4 census = sum_all(sum, scratch);
    const float limit = OUTLIER * exp2(census.x / MOST(census.y, FLT_MIN));
    sum = 0;
    PTX_UNROLL
    for (int i = 0; i < OWN_SAMPLES; i++)
        sum += (float4)(own[i].xy, 0, 1) * (own[i].x < limit ? own[i].w : 0);
    sum = sum_all(sum, scratch);
    const float colour = CLAMP(sum.x / MOST(sum.y, FLT_MIN), 1.0f, MOST_COLOUR);
    const float variance = sum.x / MOST(sum.w, FLT_MIN) * pow(colour, COLOUR_POWER);
    const float2 deviations = sqrt((float2)(variance, LEAST(sum.x, sum.y) / MOST(sum.w, FLT_MIN)));
    return (float3)(clamp(deviations, least_noise, MOST_NOISE), census.y / census.z + 0.01f);
}

// Small changes come in slowly, so that sharpness does not pump. A cut comes in at once.
INLINE float3 steady(float3 now, float3 before)
{
    const float2 change = log2(now.xz / before.xz) / (float2)(0.6f, 0.4f);
    const float surprise = dot(change, change);
    return now + (before - now) * MOST(1 - SETTLING - surprise * surprise, 0.0f);
}

// Between two neighbouring designs, so that it changes smoothly with the noise.
INLINE void interpolate(global float *choice, const global Design *design, float noise)
{
    const float place =
        CLAMP((log2(noise) - QUIETEST_OCTAVE) * STEPS_PER_OCTAVE, 0.0f, NOISE_STEPS - 1.001f);
    const int step = (int)place;
    for (uint i = get_local_id(0); i < INVERSE_FLOATS; i += GROUP) {
        const float below = design->inverses[step][i], above = design->inverses[step + 1][i];
        choice[i] = below + (above - below) * (place - step);
    }
}

// The first group of each plane chooses its inverse. The others each take a row of corners.
KERNEL(GROUP, 1)
choose_inverse(INPUTS(cells), OUTPUTS(corners), int count, int lumas, INPUT(designs), INPUT(before),
               int continues, OUTPUT(choices), INPUT(borders), int2 frame, float given_noise,
               float rounding)
{
    local float4 scratch[GROUP_SCRATCH];
    const int index = BATCH_INDEX(count), y = BATCH_ROW(count) - 1;
    const Plane cells = PLANE_OF(cells, index), corners = PLANE_OF(corners, index);
    if (y >= 0) {
        if (y < corners.height)
            spread_row(cells, corners, y);
        return;
    }
    const float4 clear = clear_cells(cells, *(const global int4 *)PLANE(borders).start, frame);
    float3 found = estimate(cells, clear, MOST(rounding, 1.0f / (1 << -QUIETEST_OCTAVE)), scratch);
    if (continues)
        found = steady(found, vload3(0, &CHOICE_AT(before, index)->noise));
    if (given_noise > 0)
        found.xy = given_noise;
    interpolate((global float *)row_at(PLANE(choices), index),
                design_of(PLANE(designs), index, lumas), found.x);
    if (get_local_id(0) == 0)
        vstore3(found, 0, &CHOICE_AT(choices, index)->noise);
}
