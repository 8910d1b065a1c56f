// Fills the pixels under the mask. Eight rays from each find the nearest good pixels. There are up
// to four guesses: the picture's own surroundings, and either or both of the neighbouring frames,
// corrected by how they differ at the rays' ends. Each counts by how evenly it fits there.

#define RAYS 8
#define LONGEST_RAY 96
#define DOUBT (2.0f * LEVEL * LEVEL) // that even a perfect fit leaves

// The mask's bits for pixels from `x` on; a sample of chroma has several.
INLINE uint mask_bits(Plane mask, int x, int y, int2 shift)
{
    const int top = y << shift.y, word = (x << shift.x) / 32;
    uint bits = ((const global uint *)nearest_row(mask, top))[word];
    UNROLL
    for (int i = 1; i < 4; i++)
        if (i < 1 << shift.y)
            bits |= ((const global uint *)nearest_row(mask, top + i))[word];
    return bits >> (x << shift.x) % 32;
}

INLINE bool is_masked(Plane mask, int x, int y, int2 shift)
{
    return mask_bits(mask, x, y, shift) & ((1 << (1 << shift.x)) - 1);
}

INLINE float nearest_pixel(Plane plane, int2 at)
{
    return ((const global pixel *)nearest_row(plane, at.y))[CLAMP(at.x, 0, plane.width - 1)];
}

typedef struct {
    Plane frames[2];
    int2 vectors[2];
} Others;

// What each guess is built on, at that pixel.
INLINE float4 bases(const Others *others, int2 at)
{
    const float first = nearest_pixel(others->frames[0], at + others->vectors[0]);
    const float second = nearest_pixel(others->frames[1], at + others->vectors[1]);
    return (float4)(0, first, second, (first + second) / 2);
}

INLINE float fill(Plane source, Plane mask, int2 shift, int2 at, const Others *others,
                  bool has_neighbours)
{
    float4 sum = 0, weights = 0, mean = 0, squares = 0;
    float nearness = 0;
    for (int line = 0; line < RAYS / 2; line++) {
        const int2 step = (int2)(line < 3 ? 1 : 0, line < 3 ? line - 1 : 1);
        float4 ends[2];
        float near[2];
        UNROLL
        for (int side = 0; side < 2; side++) {
            int2 end = at;
            int length = 0;
            bool is_inside;
            do {
                end += side ? step : -step;
                is_inside = (uint)end.x < source.width && (uint)end.y < source.height;
            } while (++length < LONGEST_RAY && is_inside && is_masked(mask, end.x, end.y, shift));
            near[side] = is_inside ? (line % 2 ? 1.0f : M_SQRT1_2_F) / length : 0;
            ends[side] = nearest_pixel(source, end) - (has_neighbours ? bases(others, end) : 0);
        }
        const float both = near[0] + near[1];
        if (both == 0)
            continue;
        // A line whose ends agree runs along an edge, and not across it.
        const float4 change = ends[0] - ends[1];
        const float4 weight = both / (change * change + 32 * DOUBT);
        sum += weight * (near[0] * ends[0] + near[1] * ends[1]) / both;
        weights += weight;
        mean += near[0] * ends[0] + near[1] * ends[1];
        squares += near[0] * ends[0] * ends[0] + near[1] * ends[1] * ends[1];
        nearness += both;
    }
    if (nearness == 0)
        return nearest_pixel(source, at);
    if (!has_neighbours)
        return sum.x / weights.x;
    const float4 guesses = bases(others, at) + sum / weights;
    mean /= nearness;
    float4 doubts = MOST(squares / nearness - mean * mean, 0.0f) + DOUBT;
    // A neighbour may have a speck of its own here. That is the one further from the surroundings.
    const float4 gaps = (guesses - guesses.x) * (guesses - guesses.x);
    doubts += MOST(gaps - LEAST(gaps.y, gaps.z) - 4 * doubts.x, 0.0f) / 8;
    const float4 trust = 1 / (doubts * doubts), parts = trust * guesses;
    return (parts.x + parts.y + parts.z + parts.w) / (trust.x + trust.y + trust.z + trust.w);
}

// A cell is a word of the mask on a CPU. On a GPU it is eight pixels far apart, so that each pixel
// of a speck has a work-item of its own.
#if WIDE
#define CELLS(width, shift) DIVIDE_UP(width, 32 >> shift.x)
#define CELL_PIXEL(column, i, shift) (column * (32 >> shift.x) + (i))
#else
#define CELLS(width, shift) (DIVIDE_UP(width, 256) * 32)
#define CELL_PIXEL(column, i, shift) (column / 32 * 256 + column % 32 + 32 * (i))
#endif

// A bit for each of the cell's pixels that is masked.
INLINE uint masked_in_cell(Plane mask, int column, int y, int width, int2 shift)
{
    if (WIDE && !mask_bits(mask, CELL_PIXEL(column, 0, shift), y, shift))
        return 0;
    uint bits = 0;
    for (int i = 0; i < (WIDE ? 32 >> shift.x : 8); i++) {
        const int x = CELL_PIXEL(column, i, shift);
        bits |= (uint)(is_masked(mask, LEAST(x, width - 1), y, shift) & (x < width)) << i;
    }
    return bits;
}

// `paint` has the values for even and odd pixels, or is negative.
CELL_KERNEL fill_specks(INPUT(source), OUTPUT(target), INPUT(mask), int2 shift, INPUT(first),
                        INPUT(second), INPUT(field), int field_bytes, INPUT(found),
                        int may_have_neighbours, int2 paint)
{
    const Plane source = PLANE(source), mask = PLANE(mask);
    EACH_CELL (column, y, CELLS(source.width, shift), source.height) {
        const uint masked = masked_in_cell(mask, column, y, source.width, shift);
        EACH_BIT (index, masked) {
            const int x = CELL_PIXEL(column, index, shift);
            const bool has_neighbours =
                may_have_neighbours && *(const global int *)PLANE(found).start;
            Others others = {{PLANE(first), PLANE(second)}};
            Plane field = PLANE(field);
            UNROLL
            for (int i = 0; i < 2; i++, field.start += field_bytes)
                if (has_neighbours)
                    others.vectors[i] = (fine_vector(field, (x << shift.x) / MOTION_BLOCK,
                                                     (y << shift.y) / MOTION_BLOCK) +
                                         ((int2)(SUBPIXELS / 2) << shift)) >>
                                        (3 + shift);
            const float value =
                paint.x < 0   ? fill(source, mask, shift, (int2)(x, y), &others, has_neighbours)
                : (x + y) % 2 ? paint.y
                              : paint.x;
            PIXEL_AT(PLANE(target), x, y) = CLAMP(value, 0.0f, (float)PIXEL_MAX) + 0.5f;
        }
    }
}
