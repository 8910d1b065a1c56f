// Adds the mild inverse everywhere, and the strong one where its detail stands clear of the noise.
//
// A work-group takes COLUMNS columns, of which MARGIN on each side only serve their neighbours, and
// ROWS rows that are a vertical stride apart. STRIDE is the horizontal one.

#define BOX_RADIUS 2 // strides, over which the detail's energy is averaged
#define BOX (2 * BOX_RADIUS + 1)
#define CLEAR 3.5f       // times the noise's energy, at which half of the detail is kept
#define NEAR_NOISE 1.35f // times the variance nearby, which is less than a codec's worst
#define FAINT 2.0f       // a variance beyond the blur's limit that a codec may leave
#define SHARP 0.001f     // of a place's activity: so much more than that makes it half sharp

#define SPAN (2 * WINDOW_RADIUS + 1)
#define VECTORS (WIDE ? COLUMNS / REALS : 1)
#define CORNER_ROWS (ROWS / CELL + 1)

// `folded` has the last SPAN rows, each as sums of mirrored pixels. Both windows share the sums.
INLINE void apply_windows(reals folded[SPAN][WINDOW_RADIUS + 1], const Inverse *inverse,
                          reals *mild, reals *detail)
{
    *mild = *detail = -0.0f;
    UNROLL
    for (int y = 0; y <= WINDOW_RADIUS; y++) {
        UNROLL
        for (int x = 0; x <= WINDOW_RADIUS; x++) {
            const reals sum =
                folded[WINDOW_RADIUS - y][x] + (y ? folded[WINDOW_RADIUS + y][x] : -0.0f);
            *mild += sum * inverse->mild[y * (WINDOW_RADIUS + 1) + x];
            *detail += sum * inverse->detail[y * (WINDOW_RADIUS + 1) + x];
        }
    }
}

// The details start BOX_RADIUS rows above the tile.
INLINE void weigh_column(reals *milds, local float *details, Plane resonant, int x, int top,
                         int stride, const Inverse *inverse)
{
    reals folded[SPAN][WINDOW_RADIUS + 1] = {0};
    PTX_UNROLL
    for (int i = 0; i < ROWS + BOX - 1 + SPAN - 1; i++) {
        const int y = LEAST(top + i * stride, resonant.height - 1);
        const global float *centre = (const global float *)row_at(resonant, y) + x;
#if WIDE
        __builtin_prefetch((const void *)(uintptr_t)(centre + 3 * REALS));
#endif
        UNROLL
        for (int tap = 0; tap <= WINDOW_RADIUS; tap++) {
            UNROLL
            for (int row = 1; row < SPAN; row++)
                folded[row - 1][tap] = folded[row][tap];
            folded[SPAN - 1][tap] = REALS_AT(centre - tap * STRIDE);
            if (tap)
                folded[SPAN - 1][tap] += REALS_AT(centre + tap * STRIDE);
        }
        const int row = i - (SPAN - 1);
        if (row < 0)
            continue;
        reals mild, detail;
        apply_windows(folded, inverse, &mild, &detail);
        *(local reals *)(details + row * COLUMNS) = detail;
        if (row >= BOX_RADIUS && row < ROWS + BOX_RADIUS)
            milds[row - BOX_RADIUS] = mild;
    }
}

typedef struct {
    reals hiding;   // the variance of the noise
    reals softness; // 1 for a blurred place, down to 0 for one that is sharp already
} Place;

// Softness falls slowly, since a steep curve would turn the probes' scatter into shimmer.
INLINE float2 place_at_corner(float2 near, const Choice *choice)
{
    const float excess = MOST(near.x - 2 * choice->grain * choice->grain - FAINT, 0.0f);
    const float allowed = SHARP * near.y + FAINT;
    return (float2)(MOST(NEAR_NOISE * near.x, choice->noise * choice->noise),
                    MOST(1.08f * allowed / (allowed + excess) - 0.08f, 0.0f));
}

// Between the corners on either side, of which a vector has at most three.
INLINE Place place_at(Plane corners, int x, int y, const Choice *choice)
{
    const global float2 *row = (const global float2 *)nearest_row(corners, y);
    const int first = (uint)x / (CELL * STRIDE), last = LEAST(first + 2, corners.width / 2 - 1);
    const reals along =
        TO(reals, x - (first + 1) * CELL * STRIDE + LANE_NUMBERS) * (1.0f / CELL / STRIDE);
    const float2 middle = place_at_corner(row[first + 1], choice);
    const float2 before = middle - place_at_corner(row[first], choice);
    const float2 after = WIDE ? place_at_corner(row[last], choice) - middle : before;
    return (Place){middle.x + along * (along < 0 ? (reals)before.x : after.x),
                   middle.y + along * (along < 0 ? (reals)before.y : after.y)};
}

INLINE Place between(const Place *places, float share)
{
    return (Place){places[0].hiding + (places[1].hiding - places[0].hiding) * share,
                   places[0].softness + (places[1].softness - places[0].softness) * share};
}

INLINE reals row_energy(const local float *centre)
{
    reals energy = -0.0f;
    UNROLL
    for (int i = -BOX_RADIUS; i <= BOX_RADIUS; i++) {
        const reals detail = *(const local unaligned_reals *)(centre + i * STRIDE);
        energy += detail * detail;
    }
    return energy;
}

// `clear` is the variance of the noise that would hide half of the detail.
INLINE reals correction(reals mild, reals detail, reals clear, Place place)
{
    const reals kept = clear * clear * clear;
    const reals lost = place.hiding * place.hiding * place.hiding;
    return (mild + detail * quotient(kept, kept + lost)) * place.softness;
}

KERNEL(WIDE ? 1 : COLUMNS, 1)
blend(INPUTS(sources), INPUTS(resonants), INPUTS(corners), OUTPUTS(targets), int count,
      INPUT(choices), int stride)
{
    local float details[(ROWS + BOX - 1) * COLUMNS] __attribute__((aligned(64)));
    const int index = BATCH_INDEX(count), band = BATCH_ROW(count) / stride;
    const Plane source = PLANE_OF(sources, index), target = PLANE_OF(targets, index);
    const Plane resonant = PLANE_OF(resonants, index), corners = PLANE_OF(corners, index);
    const int phase = BATCH_ROW(count) - band * stride, top = band * ROWS * stride + phase;
    const int left = get_group_id(0) * (COLUMNS - 2 * MARGIN) - MARGIN;
    const int width = top < source.height && left + MARGIN < source.width ? source.width : INT_MIN;
    const Choice choice = *CHOICE_AT(choices, index);

    reals milds[VECTORS][ROWS];
    for (int i = 0, column = get_local_id(0); i < VECTORS; i++, column += REALS)
        if (left + column < width + BOX_RADIUS * STRIDE)
            weigh_column(milds[i], details + column, resonant, left + column + LEAD, top, stride,
                         &choice.inverse);
    if (!WIDE)
        barrier(CLK_LOCAL_MEM_FENCE);

    const float scale =
        1 / (BOX * BOX * CLEAR * LEVEL * LEVEL * (choice.inverse.detail_noise + 1e-3f));
    for (int i = 0, column = get_local_id(0); i < VECTORS; i++, column += REALS) {
        const int x = left + column;
        if (column < MARGIN || column >= COLUMNS - MARGIN || x >= width)
            continue;
        Place places[CORNER_ROWS];
        reals energies[ROWS + BOX - 1], pixels[ROWS];
        UNROLL
        for (int row = 0; row < CORNER_ROWS; row++)
            places[row] = place_at(corners, x, band * (ROWS / CELL) + row, &choice);
        PTX_UNROLL
        for (int row = 0; row < ROWS; row++)
            pixels[row] = load_reals(nearest_row(source, top + row * stride), x, PIXEL_BYTES);
        PTX_UNROLL
        for (int row = 0; row < ROWS + BOX - 1; row++)
            energies[row] = row_energy(details + row * COLUMNS + column);
        PTX_UNROLL
        for (int row = 0; row < ROWS; row++) {
            const reals *energy = energies + row;
            const reals change = correction(
                milds[i][row], *(local reals *)(details + (row + BOX_RADIUS) * COLUMNS + column),
                ((energy[0] + energy[1]) + (energy[2] + energy[3]) + energy[4]) * scale,
                between(places + row / CELL, (row % CELL + 0.5f) / CELL));
            if (top + row * stride < source.height)
                store_reals(row_at(target, top + row * stride), x, pixels[row] + change);
        }
    }
}
