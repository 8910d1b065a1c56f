// Moves the last state onto this frame, block by block. Each pixel of `pairs` gets 16 bits of the
// frame and 16 of that prediction. There is a mirrored margin of one block.

#define TO_STATE (1 << (16 - DEPTH))
#define NEW_TRACK 0xffff2000u // see denoise.cl: all of the noise, and some activity

// Eight samples from `x` on, in or beyond the row.
#define ROW_READER(name, type)                                                                     \
    INLINE int8 name(Plane plane, int x, int y)                                                    \
    {                                                                                              \
        const global type *row = (const global type *)row_at(plane, mirrored(y, plane.height));    \
        if (x >= 0 && x + 8 <= plane.width)                                                        \
            return EIGHT_AT(row + x, type);                                                        \
        int8 values = 0;                                                                           \
        _Pragma("nounroll") for (int i = 0; i < 8; i++) values =                                   \
            (int8)(values.s1234, values.s567, row[mirrored(x + i, plane.width)]);                  \
        return values;                                                                             \
    }
#if WIDE
typedef uchar8 UNALIGNED unaligned_uchar;
typedef ushort8 UNALIGNED unaligned_ushort;
#define EIGHT_AT(at, type) TO(int8, *(const global unaligned_##type *)(at))
#define CONVERT TO
#else
#define EIGHT_AT(at, type) convert_int8(vload8(0, at))
#define CONVERT(type, value) convert_##type(value)
#endif

ROW_READER(state_row, ushort)
#if DEPTH > 8
#define source_row state_row
#else
ROW_READER(source_row, uchar)
#endif

// Catmull and Rom's, for the samples at -1 to 2.
INLINE float4 cubic_weights(float part)
{
    return (((float4)(-0.5f, 1.5f, -1.5f, 0.5f) * part + (float4)(1, -2.5f, 2, -0.5f)) * part +
            (float4)(-0.5f, 0, 0.5f, 0)) *
               part +
           (float4)(0, 1, 0, 0);
}

INLINE float8 interpolate_row(Plane state, int x, int y, float4 weights)
{
    const float8 a = CONVERT(float8, state_row(state, x - 1, y));
    const float8 d = CONVERT(float8, state_row(state, x + 2, y));
    return weights.x * a + weights.y * (float8)(a.s1234, a.s567, d.s5) +
           weights.z * (float8)(a.s2345, a.s67, d.s56) + weights.w * d;
}

CELL_KERNEL predict(INPUT(source), INPUT(state), INPUT(old_tracks), INPUT(field), int2 shift,
                    INPUT(link), int may_have_past, OUTPUT(pairs), OUTPUT(tracks), OUTPUT(residual))
{
    const Plane source = PLANE(source), state = PLANE(state), old_tracks = PLANE(old_tracks);
    const bool has_past = may_have_past && !((const global int *)PLANE(link).start)[1];
    EACH_CELL (column, row, pairs_shape.z / 8, pairs_shape.w / 8) {
        const int2 corner = 8 * (int2)(column - 1, row - 1),
                   block = ((corner + 4) * ((int2)1 << shift)) >> 3;
        const int2 vector = has_past ? fine_vector(PLANE(field), block.x, block.y) : (int2)0;
        const int2 whole = vector >> (6 + shift), from = corner + whole;
        const int2 rest = vector - whole * ((int2)GUIDED_SUBPIXELS << shift);
        const float4 across = cubic_weights((float)rest.x / (GUIDED_SUBPIXELS << shift.x));
        const float4 down = cubic_weights((float)rest.y / (GUIDED_SUBPIXELS << shift.y));
        float8 a = 0, b = 0, c = 0;
        for (int y = has_past ? -3 : 0; y < 8; y++) {
            const float8 d = has_past ? interpolate_row(state, from.x, from.y + y + 2, across) : 0;
            const float8 moved = down.x * a + down.y * b + down.z * c + down.w * d + 0.5f;
            a = b, b = c, c = d;
            if (y < 0)
                continue;
            const int8 own = source_row(source, corner.x, corner.y + y) * TO_STATE;
            int8 guess = has_past ? CONVERT(int8, moved) : own;
            guess = MOST(guess, (int8)0), guess = LEAST(guess, (int8)65535);
            ((global uint8 *)row_at(PLANE(pairs), 8 * row + y))[column] =
                as_uint8(own) | as_uint8(guess) << 16;
            if ((uint)corner.x >= source.width || (uint)(corner.y + y) >= source.height)
                continue;
            int8 left = (own - guess + 32768 + TO_STATE / 2) >> (16 - DEPTH);
            left = MOST(left, (int8)0), left = LEAST(left, (int8)PIXEL_MAX);
#if DEPTH > 8
            ((global ushort8 *)row_at(PLANE(residual), corner.y + y))[column - 1] =
                CONVERT(ushort8, left);
#else
            ((global uchar8 *)row_at(PLANE(residual), corner.y + y))[column - 1] =
                CONVERT(uchar8, left);
#endif
        }
        UNROLL
        for (int i = 0; i < 4; i++) {
            const int2 node = ((from + 2) >> 2) + (int2)(i % 2, i / 2);
            ((global uint *)row_at(PLANE(tracks), 2 * row + i / 2))[2 * column + i % 2] =
                has_past ? ((const global uint *)nearest_row(
                               old_tracks, node.y))[CLAMP(node.x, 0, old_tracks.width - 1)]
                         : NEW_TRACK;
        }
    }
}
