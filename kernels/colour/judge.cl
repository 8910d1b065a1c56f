// What the kernels that judge a survey share. One work-group takes a field, and each of its
// work-items SHARE cells.

#define SHARE (CELLS / GROUP)
#define OWN_CELL(i) ((int)get_local_id(0) + (i)*GROUP)
#define LUMA (float3)(0.299f, 0.587f, 0.114f)

#if WIDE
#define EACH_OWN(i) for (int i = 0; i < SHARE; i++)
#else
#define EACH_OWN(i)                                                                                \
    UNROLL                                                                                         \
    for (int i = 0; i < SHARE; i++)
#endif

// What goes from one frame to the next.
typedef struct {
    float4 means[CELLS];
    float4 own[CELLS]; // the filter's
} Memory;

// `before` holds nothing unless the kernel `remembers`.
#define JUDGE_KERNEL                                                                               \
    KERNEL(GROUP, 1)                                                                               \
    judge(INPUT(survey), INPUT(before), OUTPUT(memory), OUTPUT(table), int remembers, float4 knobs)
#define SURVEY ((const global Survey *)row_at(PLANE(survey), get_global_id(1)))
#define MEMORY(name) ((global Memory *)PLANE(name).start + get_global_id(1))

INLINE float luma_of(float3 colour)
{
    return colour.x * LUMA.x + colour.y * LUMA.y + colour.z * LUMA.z;
}

INLINE float least_of(float3 colour)
{
    return LEAST(LEAST(colour.x, colour.y), colour.z);
}

INLINE float most_of(float3 colour)
{
    return MOST(MOST(colour.x, colour.y), colour.z);
}

INLINE float spread_of(float3 values)
{
    return most_of(values) - least_of(values);
}

// From 0 at `start` to 1 at `end`, which may be the lower.
INLINE float ramp(float value, float start, float end)
{
    const float share = (value - start) * (1 / (end - start));
    return CLAMP(share, 0.0f, 1.0f);
}

// 0 for a cell that a border touches, and else 1.
INLINE float in_picture(const global Survey *survey, int cell)
{
    const int x = cell % SIDE, y = cell / SIDE;
    return (x >= survey->borders[0]) & (y >= survey->borders[1]) & (x < SIDE - survey->borders[2]) &
           (y < SIDE - survey->borders[3]);
}

// The greatest of the work-items' values, and at least 0. Each call needs a `slot` of its own.
INLINE float most_in_group(float value, local int *slot)
{
    if (get_local_id(0) == 0)
        *slot = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(slot, as_int(value)); // floats above zero have the order of their bits
    barrier(CLK_LOCAL_MEM_FENCE);
    return as_float(*slot);
}

typedef struct {
    float4 before, now; // the mean of all cells
    bool is_cut;
} Change;

// Also puts the survey's colours in `memory`. Thumbnails are brought to one level first, so neither
// flicker nor a fade is a cut.
INLINE Change compare_with_memory(const global Survey *survey, const global Memory *before,
                                  bool remembers, global Memory *memory, local Thumbs *thumbs,
                                  local float4 *scratch)
{
    Change change = {0, 0};
    float2 lumas[SHARE];
    EACH_OWN (i) {
        const float4 now = survey->cells[OWN_CELL(i)].mean;
        const float4 earlier = remembers ? before->means[OWN_CELL(i)] : now;
        memory->means[OWN_CELL(i)] = now;
        change.now += now * (1.0f / CELLS);
        change.before += earlier * (1.0f / CELLS);
        lumas[i] = (float2)(earlier.w, now.w);
    }
    change.now = sum_all(change.now, scratch);
    change.before = sum_all(change.before, scratch);
    const float2 means = (float2)(change.before.w, change.now.w);
    const float2 scales = 110 / MOST(means, 0.04f);
    EACH_OWN (i) {
        // Cells at the edge fill the margin too.
        const int x = OWN_CELL(i) % SIDE, y = OWN_CELL(i) / SIDE;
        for (int v = y ? y + REACH : 0; v <= y + REACH * (1 + (y == SIDE - 1)); v++) {
            for (int u = x ? x + REACH : 0; u <= x + REACH * (1 + (x == SIDE - 1)); u++) {
                thumbs->pixels[v][u] = lumas[i].x * scales.x;
                thumbs->pixels[THUMB_ROWS + v][u] = lumas[i].y * scales.y;
            }
        }
    }
    change.is_cut = shows_cut(thumbs) || !remembers;
    return change;
}

// A step of a running mean that fades over `frames`. The state has its weight last.
INLINE float4 follow(float4 state, float3 estimate, float weight, float frames)
{
    const float sum = weight + state.w * frames / (1 + frames);
    return (float4)(state.xyz + (estimate - state.xyz) * (weight / sum), sum);
}
