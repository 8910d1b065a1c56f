// The light is a weighted blur of the logarithms of the cells' bright parts, so ink is no shadow.
// knobs: sigma in cells, or 0; the strength; the frames of smoothing.

#define DARKEST 0.02f
#define MOST_GAIN 4.0f
#define MOST_TINT 0.3f
#define PAGE_SIGMA 1.0f
#define BUSY_SIGMA 7.0f
#define BUSY_STRENGTH 0.5f
#define BUSY_LIMIT 0.35f // of its gain's logarithm: more would burn out a lit face in a dark room
#define ROUGH 0.08f      // a cell this far from the mean of two neighbours is no plain background
#define INK 0.15f        // a cell this much darker than those around it
#define JUMP 0.03f       // of the whole light: a cut
// Nor is a cell that is this much darker, brighter or more coloured than a wide blur.
#define WIDE_SIGMA 5.0f
#define DARK_OBJECT 0.45f
#define BRIGHT_OBJECT 0.22f
#define COLOURED_OBJECT 0.15f

// The padding keeps a column in different banks of local memory.
typedef float Map[SIDE][SIDE + 1];
#define AT(map, cell) (map)[(cell) / SIDE][(cell) % SIDE]

typedef struct {
    Map channels[3], weights;
    float row_weights[SIDE];
} Maps;

// The curve that is nearest to the values, by their weights, for the least bending. It keeps its
// slope at the ends and across gaps, where a plain blur would sag. A Kalman recursion on level and
// slope runs forwards, in information form, and its smoother backwards.
INLINE void blur_line(local float *values, const local float *weights, const local float *extra,
                      int step, float stiffness)
{
    float offsets[SIDE], from_level[SIDE], from_slope[SIDE];
    float levels = 0, both = 0, slopes = 0, level = 0, slope = 0;
    UNROLL
    for (int i = 0; i < SIDE; i++) {
        const float weight =
            (extra ? (weights[i * step] + extra[i]) / 2 : weights[i * step]) + 1e-5f;
        const float unit = native_recip(slopes + stiffness);
        offsets[i] = slope * unit;
        from_level[i] = both * unit;
        from_slope[i] = stiffness * unit;
        levels -= both * from_level[i];
        level -= slope * from_level[i];
        both *= from_slope[i];
        slopes = slopes * from_slope[i] + levels - 2 * both + 1e-3f;
        slope = slope * from_slope[i] - level;
        both -= levels;
        levels += weight;
        level += weight * values[i * step];
    }
    const float unit = 1 / (levels * slopes - both * both);
    float value = (level * slopes - slope * both) * unit;
    float rise = (slope * levels - level * both) * unit;
    UNROLL
    for (int i = SIDE - 1; i >= 0; i--) {
        values[i * step] = value;
        value -= rise;
        rise = offsets[i] - from_level[i] * value + from_slope[i] * rise;
    }
}

INLINE void blur(local Maps *maps, const float3 *values, const float *weights, float sigma)
{
    EACH_OWN (i) {
        AT(maps->channels[0], OWN_CELL(i)) = values[i].x;
        AT(maps->channels[1], OWN_CELL(i)) = values[i].y;
        AT(maps->channels[2], OWN_CELL(i)) = values[i].z;
        AT(maps->weights, OWN_CELL(i)) = weights[i];
    }
    const float stiffness = sigma * sigma * sigma * sigma + 0.01f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < 4 * SIDE; i += GROUP) {
        if (i < 3 * SIDE) {
            blur_line(maps->channels[i / SIDE][i % SIDE], maps->weights[i % SIDE], 0, 1, stiffness);
            continue;
        }
        float sum = 0;
        for (int x = 0; x < SIDE; x++)
            sum += maps->weights[i % SIDE][x];
        maps->row_weights[i % SIDE] = sum / SIDE;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Where a row has bridged a gap, that counts as far as the row does.
    for (int i = get_local_id(0); i < 3 * SIDE; i += GROUP)
        blur_line(&maps->channels[i / SIDE][0][i % SIDE], &maps->weights[0][i % SIDE],
                  maps->row_weights, SIDE + 1, stiffness);
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE float3 blurred(const local Maps *maps, int cell)
{
    return (float3)(AT(maps->channels[0], cell), AT(maps->channels[1], cell),
                    AT(maps->channels[2], cell));
}

// 1 below `limit`, and soon 0 above it.
INLINE float below(float value, float limit)
{
    const float ratio = MOST(value, 0.0f) * (1 / limit);
    const float square = ratio * ratio;
    return 1 / (1 + square * square * square);
}

INLINE float likeness(float3 excess)
{
    return below(-luma_of(excess), DARK_OBJECT) * below(luma_of(excess), BRIGHT_OBJECT) *
           below(spread_of(excess), COLOURED_OBJECT);
}

INLINE float plainness(local Map lumas, int cell)
{
    const int x = CLAMP(cell % SIDE, 1, SIDE - 2), y = CLAMP(cell / SIDE, 1, SIDE - 2);
    const float across = lumas[y][x - 1] + lumas[y][x + 1] - 2 * lumas[y][x];
    const float down = lumas[y - 1][x] + lumas[y + 1][x] - 2 * lumas[y][x];
    return below((fabs(across) + fabs(down)) / 2, ROUGH);
}

// The greatest of the nine cells around each, negated.
INLINE void spread_and_negate(const local Map source, local Map target)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_OWN (i) {
        float most = -FLT_MAX;
        UNROLL
        for (int k = 0; k < 9; k++) {
            const int x = OWN_CELL(i) % SIDE + k % 3 - 1, y = OWN_CELL(i) / SIDE + k / 3 - 1;
            most = MOST(most, source[CLAMP(y, 0, SIDE - 1)][CLAMP(x, 0, SIDE - 1)]);
        }
        AT(target, OWN_CELL(i)) = -most;
    }
}

// Weighs the cells, and tells how much the picture is a page or a wall: mostly pale and plain,
// once the ink that fills whole cells is closed over. A blue sky is not.
INLINE float weigh_cells(const global Survey *survey, const float3 *values, float *weights,
                         local Maps *maps, local float4 *scratch)
{
    EACH_OWN (i)
        AT(maps->weights, OWN_CELL(i)) = luma_of(values[i]);
    spread_and_negate(maps->weights, maps->channels[0]);
    spread_and_negate(maps->channels[0], maps->weights);
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sums = 1e-6f;
    EACH_OWN (i) {
        const float lit = ramp(most_of(survey->cells[OWN_CELL(i)].top.xyz), 0.06f, 0.12f);
        const float usable = in_picture(survey, OWN_CELL(i)) * lit;
        const float plain = plainness(maps->weights, OWN_CELL(i));
        const float ink = AT(maps->weights, OWN_CELL(i)) - luma_of(values[i]);
        weights[i] = usable * (0.03f + 0.97f * plain) * below(ink, INK);
        const float3 top = survey->cells[OWN_CELL(i)].top.xyz;
        const float pale = ramp(least_of(top) / MOST(most_of(top), DARKEST), 0.45f, 0.55f);
        sums.xy += (float2)(plain * (ink > INK ? 1 : pale), 1) * usable;
    }
    sums = sum_all(sums, scratch);
    return ramp(sums.x / sums.y, 0.76f, 0.88f);
}

// Whether the light has changed all at once, as where one page follows another. `lags` are how far
// the smoothed gains lie from those wanted.
INLINE bool has_jumped(const float *lags, const float *changes, const float *weights,
                       local float4 *scratch)
{
    float4 sums = 1e-9f;
    EACH_OWN (i)
        sums += (float4)(lags[i], lags[i] * lags[i], lags[i] * changes[i], 1) * weights[i];
    sums = sum_all(sums, scratch);
    sums /= sums.w;
    const float variance = sums.y - sums.x * sums.x;
    return variance > JUMP * JUMP && sums.z > 0.7f * variance;
}

// The light that all cells are brought to: on a page the best, and else halfway to that from
// the mean.
INLINE float3 find_target(const float3 *lights, const float *weights, float page,
                          local float4 *scratch, local int *slot)
{
    float most = 0;
    EACH_OWN (i)
        most = MOST(most, (luma_of(lights[i]) + 4) * ramp(weights[i], 0, 0.3f));
    most = most_in_group(most, slot) - 4;
    float4 all = 1e-9f, best = 1e-9f;
    EACH_OWN (i) {
        const float4 light = (float4)(lights[i], 1) * weights[i];
        all += light;
        best += light * ramp(luma_of(lights[i]), most - 0.03f, most);
    }
    all = sum_all(all, scratch);
    best = sum_all(best + all * 1e-6f, scratch);
    const float3 mean = all.xyz / all.w;
    return mean + (best.xyz / best.w - mean) * (0.5f + 0.5f * page);
}

JUDGE_KERNEL
{
    local union {
        Thumbs thumbs;
        Maps maps;
    } room;
    local float4 scratch[GROUP_SCRATCH];
    local int slot;
    const global Survey *survey = SURVEY;
    const Change change = compare_with_memory(survey, MEMORY(before), remembers, MEMORY(memory),
                                              &room.thumbs, scratch);
    barrier(CLK_LOCAL_MEM_FENCE);
    // Relative to the frame's colour, which a line with no weights then tends to.
    const float3 middle = native_log(MOST(change.now.xyz, DARKEST));
    float3 values[SHARE];
    float weights[SHARE];
    EACH_OWN (i) {
        const float3 top = survey->cells[OWN_CELL(i)].top.xyz;
        values[i] = native_log(MOST(top, DARKEST)) - middle;
    }
    const float plain = weigh_cells(survey, values, weights, &room.maps, scratch);
    const float page = knobs.x > 0 ? 1 : plain;
    const float sigma = knobs.x > 0 ? knobs.x : BUSY_SIGMA + (PAGE_SIGMA - BUSY_SIGMA) * page;
    // PoCL 7 would never leave a loop over these two blurs.
    blur(&room.maps, values, weights, MOST(sigma, WIDE_SIGMA));
    EACH_OWN (i)
        weights[i] *= 1 - page + page * likeness(values[i] - blurred(&room.maps, OWN_CELL(i)));
    blur(&room.maps, values, weights, sigma);
    EACH_OWN (i)
        values[i] = blurred(&room.maps, OWN_CELL(i));

    const float3 target = find_target(values, weights, page, scratch, &slot);
    const float limit = native_log(MOST_GAIN);
    const float unit = MOST(change.before.w, DARKEST) / MOST(change.now.w, DARKEST);
    float4 states[SHARE];
    float lags[SHARE], changes[SHARE];
    EACH_OWN (i) {
        const float3 wanted = target - values[i];
        const float lift = luma_of(wanted);
        const float3 tint = CLAMP(wanted - lift, -MOST_TINT, MOST_TINT);
        const float busy = lift * BUSY_STRENGTH;
        const float gentle = busy * native_rsqrt(1 + busy * busy / (BUSY_LIMIT * BUSY_LIMIT));
        // A page's white margin is left out as a border, and must not turn gray.
        const float3 shade = (MOST(lift, 0.0f) + tint) * page + gentle * (1 - page);
        values[i] = CLAMP(shade, -limit, limit);
        states[i] = change.is_cut ? 0 : MEMORY(before)->own[OWN_CELL(i)];
        lags[i] = luma_of(states[i].xyz - values[i]);
        const float earlier = change.is_cut ? 1 : MEMORY(before)->means[OWN_CELL(i)].w;
        const float now = survey->cells[OWN_CELL(i)].mean.w;
        changes[i] = native_log(unit * MOST(now, DARKEST) / MOST(earlier, DARKEST));
    }
    const float frames = has_jumped(lags, changes, weights, scratch) && page > 0.5f ? 0 : knobs.z;
    EACH_OWN (i) {
        const float4 state = follow(states[i], values[i], 1, frames);
        MEMORY(memory)->own[OWN_CELL(i)] = state;
        ((global float4 *)PLANE(table).start)[OWN_CELL(i)] = native_exp(state * knobs.y);
    }
}
