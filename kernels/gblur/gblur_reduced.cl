// For a CPU. Knots are rows of 16 bits; knot k lies at row (k - EDGE_KNOTS) * step of the plane.
// The `step` rows from one knot on make a span, which has four knots around it.

#define KNOT_CODES (1 << (16 - DEPTH)) // in one of the plane's
#define STRIP 128                      // vectors

// For each row of a span, the weights of its four knots.
INLINE void weigh_span(float4 *weights, int step, float gain)
{
    for (int i = 0; i < step; i++) {
        const float t = (float)i / step, u = 1 - t;
        weights[i] =
            gain / 6 *
            (float4)(u * u * u, 4 + t * t * (3 * t - 6), 4 + u * u * (3 * u - 6), t * t * t);
    }
}

// A work-item makes BAND_KNOTS knots.
KERNEL(1, 1) reduce(INPUT(source), OUTPUT(knots), int step)
{
    const Plane source = PLANE(source), knots = PLANE(knots);
    const int first = get_global_id(1) * BAND_KNOTS, end = LEAST(first + BAND_KNOTS, knots.height);
    float4 weights[MOST_STEP];
    weigh_span(weights, step, (float)KNOT_CODES / step);
    for (int left = 0; left < source.width; left += STRIP * REALS) {
        reals begun[STRIP][3] = {0};
        // Each span finishes the first of its knots.
        for (int knot = first - 3; knot < end; knot++) {
            uintptr_t rows[MOST_STEP];
            for (int i = 0; i < step; i++)
                rows[i] = (uintptr_t)nearest_row(source, (knot + 1 - EDGE_KNOTS) * step + i);
            for (int at = 0, x = left; at < STRIP && x < source.width; at++, x += REALS) {
                reals a = begun[at][0], b = begun[at][1], c = begun[at][2], d = 0;
                NO_UNROLL
                for (int i = 0; i < step; i++) {
                    const reals value = load_reals((const global uchar *)rows[i], x, PIXEL_BYTES);
                    a += value * weights[i].x, b += value * weights[i].y;
                    c += value * weights[i].z, d += value * weights[i].w;
                }
                begun[at][0] = b, begun[at][1] = c, begun[at][2] = d;
                if (knot >= first)
                    *(global ushort16 *)(row_at(knots, knot) + 2 * x) =
                        TO(ushort16, round_pixel(a < 65535 ? a : 65535));
            }
        }
    }
}

// A work-item makes one span.
KERNEL(1, 1) expand(INPUT(knots), OUTPUT(target), int step)
{
    const Plane knots = PLANE(knots), target = PLANE(target);
    const int first = get_global_id(1) + EDGE_KNOTS - 1, top = get_global_id(1) * step;
    const int rows = LEAST(step, target.height - top);
    float4 weights[MOST_STEP];
    weigh_span(weights, step, 1.0f / KNOT_CODES);
    for (int left = 0; left < target.width; left += LANES) {
        // A cache line of each row at a time.
        reals around[LANES / REALS][4];
        UNROLL
        for (int i = 0; i < 4 * LANES / REALS; i++)
            around[i / 4][i % 4] =
                load_reals(row_at(knots, first + i % 4),
                           LEAST(left + i / 4 * REALS, (target.width - 1) & -REALS), 2);
        for (int y = 0; y < rows; y++) {
            UNROLL
            for (int i = 0; i < LANES / REALS; i++) {
                const reals sum = around[i][0] * weights[y].x + around[i][1] * weights[y].y +
                                  around[i][2] * weights[y].z + around[i][3] * weights[y].w;
                store_pixels(row_at(target, top + y), left + i * REALS,
                             round_pixel(sum < PIXEL_MAX ? sum : PIXEL_MAX));
            }
        }
    }
}
