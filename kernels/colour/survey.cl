// The first four work-groups find the borders. Each of the others takes a row of cells, and looks
// at eight pixels in each of eight lines of a cell.

#define LINES 8

typedef struct {
    float4 rows[3];
} Matrix;

typedef struct {
    float4 sum, top; // `top` is weighted, and has the weight last
    float white;
} Line;

INLINE float8 load_samples(Plane plane, int8 x, int y)
{
    const global pixel *row = (const global pixel *)nearest_row(plane, y);
    return convert_float8((int8)(row[x.s0], row[x.s1], row[x.s2], row[x.s3], row[x.s4], row[x.s5],
                                 row[x.s6], row[x.s7]));
}

INLINE float8 weigh_samples(const float8 *samples, float4 row)
{
    return samples[0] * row.x + (samples[1] * row.y + (samples[2] * row.z + row.w));
}

INLINE float total(float8 values)
{
    const float4 four = values.lo + values.hi;
    return (four.x + four.y) + (four.z + four.w);
}

INLINE Line sum_line(float8 red, float8 green, float8 blue, float8 luma, int squarings)
{
    // Within these bounds five squarings stay in the range of a float.
    float8 weight = red + green + blue;
    weight = CLAMP(weight, 0.2f, 4.0f);
    for (int i = 0; i < squarings; i++)
        weight *= weight;
    float8 white = LEAST(red, green);
    white = LEAST(white, blue);
    white.lo = MOST(white.lo, white.hi);
    white.s01 = MOST(white.s01, white.s23);
    const Line line = {
        (float4)(total(red), total(green), total(blue), total(luma)),
        (float4)(total(red * weight), total(green * weight), total(blue * weight), total(weight)),
        MOST(white.s0, white.s1)};
    return line;
}

INLINE Cell join_lines(const local Line *lines)
{
    Cell cell = {0, 0};
    float white = 0;
    UNROLL
    for (int i = 0; i < LINES; i++) {
        cell.mean += lines[i * SIDE].sum * (1.0f / (8 * LINES));
        cell.top += lines[i * SIDE].top;
        white = MOST(white, lines[i * SIDE].white);
    }
    cell.top = (float4)(cell.top.xyz / cell.top.w, white);
    return cell;
}

KERNEL(GROUP, 1)
survey(INPUT(a), INPUT(b), INPUT(c), OUTPUT(result), int2 shift, Matrix to_rgb, float4 to_luma,
       int4 area, int squarings, int2 range, int finds_borders)
{
    local Line lines[LINES * SIDE];
    local int first;
    const Plane a = PLANE(a);
    const int field = get_global_id(1), by_field = get_global_size(1) - 1;
    const int side = get_group_id(0), row = side - 4;
    global Survey *result = (global Survey *)row_at(PLANE(result), field);
    if (row < 0) {
        const int width = border_width(a, side, range, &first) * finds_borders;
        const int length = side % 2 ? a.height : a.width;
        if (get_local_id(0) == 0)
            result->borders[side] = (width * SIDE + length - 1) / length;
        return;
    }
    for (int i = get_local_id(0); i < LINES * SIDE; i += GROUP) {
        // Each line starts elsewhere, so that no regular pattern falls between all of them.
        const uint line = i / SIDE, place = i % SIDE * 8 * LINES + line * 3 % LINES;
        const uint8 places = place + (uint8)(0, 1, 2, 3, 4, 5, 6, 7) * LINES;
        const int8 x = area.x + as_int8((2 * places + 1) * area.z / (2 * 8 * LINES * SIDE));
        int y = area.y + (2 * (row * LINES + line) + 1) * area.w / (2 * LINES * SIDE);
        y += ((y ^ field) & by_field) * (y > 0 ? -1 : 1);
        const int chroma_y = (y >> shift.y & ~by_field) + field;
        const float8 samples[3] = {load_samples(a, x, y),
                                   load_samples(PLANE(b), x >> shift.x, chroma_y),
                                   load_samples(PLANE(c), x >> shift.x, chroma_y)};
        lines[i] = sum_line(
            weigh_samples(samples, to_rgb.rows[0]), weigh_samples(samples, to_rgb.rows[1]),
            weigh_samples(samples, to_rgb.rows[2]), weigh_samples(samples, to_luma), squarings);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int column = get_local_id(0); column < SIDE; column += GROUP)
        result->cells[row * SIDE + column] = join_lines(lines + column);
}
