// Between a plane and the spectra of its tiles. The spectra lie one below another, and hold only
// the horizontal frequencies from zero up: the others mirror them.

#define MID_GRAY (128 * LEVEL)

// As in descreen.c.
typedef struct {
    int bits, length, taper, count, first, step;
} Axis;

typedef struct {
    Axis x, y;
} Tiling;

// A small launch has too few work-items to hide a load's delay.
#if PTX
#define OVERLAP_LOADS _Pragma("unroll 4")
#else
#define OVERLAP_LOADS
#endif

typedef struct {
    int candidates, strong_and_broad, peaks, notches;
    float ruling; // of a screen of dots, in turns a pixel; 0 if there is none
    uint streak;  // its turns a pixel along the rows; 0 if there is no sign of one
    float streak_share;
    int screened;               // the probes that found the dots
    int lettered[PROBED_PEAKS]; // and those that found letters along the strongest peaks
    int is_own; // the strongest pattern is the picture's: a text, or a checked shirt
} Counts;

INLINE int size_of(Axis axis)
{
    return 1 << axis.bits;
}

INLINE int tile_count(Tiling tiling)
{
    return tiling.x.count * tiling.y.count;
}

INLINE int2 origin_of(Tiling tiling, int tile)
{
    return (int2)(tiling.x.first + tile % tiling.x.count * tiling.x.step,
                  tiling.y.first + tile / tiling.x.count * tiling.y.step);
}

INLINE global float2 *spectrum_row(Plane spectra, Tiling tiling, int tile, int y)
{
    return (global float2 *)row_at(spectra, (tile << tiling.y.bits) + y);
}

INLINE bool has_notches(Plane counts)
{
    return ((global Counts *)counts.start)->notches;
}

INLINE float window(Axis axis, int i)
{
    const float inside = LEAST(i, axis.length - 1 - i) + 0.5f;
    if (inside >= axis.taper)
        return 1;
    return inside < 0 ? 0 : phasor((uint)(inside / axis.taper * (TURN / 4))).y;
}

INLINE float sample_of(const global uchar *row, int x, bool is_float)
{
    return is_float ? ((const global float *)row)[x] : ((const global pixel *)row)[x] - MID_GRAY;
}

// A line carries two rows, as its real and imaginary parts.
KERNEL(GROUP, 1)
transform_rows(INPUT(source), OUTPUT(spectra), INPUT(counts), Tiling tiling, int is_float,
               int is_notching)
{
    POINTS(points);
    if (is_notching && !has_notches(PLANE(counts)))
        return;
    const Plane source = PLANE(source), spectra = PLANE(spectra);
    const int tile = get_global_id(1), top = get_group_id(0) * 2 * LINES, bits = tiling.x.bits;
    const int2 origin = origin_of(tiling, tile);
    const global uchar *rows[REALS][2];
    EACH_LINE (line)
        for (int i = 0; i < 2; i++)
            rows[line % REALS][i] = nearest_row(source, origin.y + top + 2 * line + i);
    EACH_POINT (i, 1 << bits) {
        const int x = CLAMP(origin.x + i, 0, source.width - 1);
        const float weight = window(tiling.x, i);
        EACH_LINE (line)
            set_point(points, i, line,
                      weight * (float2)(sample_of(rows[line % REALS][0], x, is_float),
                                        sample_of(rows[line % REALS][1], x, is_float)));
    }
    transform(points, bits);
    EACH_POINT (k, spectra.width / 2) {
        const int place = place_of(k, bits), mirror = place_of(-k, bits);
        EACH_LINE (line) {
            const float2 a = get_point(points, place, line), b = get_point(points, mirror, line);
            spectrum_row(spectra, tiling, tile, top + 2 * line)[k] = (a + conjugate(b)) / 2;
            spectrum_row(spectra, tiling, tile, top + 2 * line + 1)[k] =
                (float2)(a.y + b.y, b.x - a.x) / 2;
        }
    }
}

INLINE global float2 *columns_at(Plane spectra, Tiling tiling, int y)
{
    return spectrum_row(spectra, tiling, get_global_id(1), y) + get_group_id(0) * LINES;
}

// Keeps what lies in the notches, conjugated and in order: ready to be transformed back.
INLINE void keep_notched(local Complex *points, Plane notches, Axis axis)
{
    EACH_POINT (k, size_of(axis)) {
        const int place = place_of(k, axis.bits);
        if (place < k)
            continue;
        const int x = get_group_id(0) * LINES + get_local_id(0) % LINES;
        const Complex a = *point_at(points, place), b = *point_at(points, k);
        const reals of_a = REALS_AT((global float *)row_at(notches, k) + x);
        const reals of_b = REALS_AT((global float *)row_at(notches, place) + x);
        *point_at(points, k) = (Complex){a.re * of_a, -a.im * of_a};
        *point_at(points, place) = (Complex){b.re * of_b, -b.im * of_b};
    }
}

// When notching, it also transforms them back, which leaves them conjugated.
KERNEL(GROUP, 1)
transform_columns(SHARED(spectra), INPUT(notches), INPUT(counts), Tiling tiling, float scale,
                  int is_notching)
{
    POINTS(points);
    if (is_notching && !has_notches(PLANE(counts)))
        return;
    const Plane spectra = PLANE(spectra);
    EACH_POINT (y, size_of(tiling.y)) {
        const float weight = scale * window(tiling.y, y);
        const global float2 *row = columns_at(spectra, tiling, LEAST(y, tiling.y.length - 1));
        EACH_LINE (line)
            set_point(points, y, line, weight * row[line]);
    }
    for (int round = 0; round <= is_notching; round++) {
        if (round)
            keep_notched(points, PLANE(notches), tiling.y);
        transform(points, tiling.y.bits);
    }
    EACH_POINT (k, size_of(tiling.y)) {
        const int place = place_of(k, tiling.y.bits);
        EACH_LINE (line)
            columns_at(spectra, tiling, k)[line] = get_point(points, place, line);
    }
}

// Takes the notched part from the pixels within each tile's margin.
KERNEL(GROUP, 1)
subtract_notches(INPUT(source), INPUT(spectra), INPUT(counts), OUTPUT(target), Tiling tiling)
{
    POINTS(points);
    if (!has_notches(PLANE(counts)))
        return;
    const Plane source = PLANE(source), target = PLANE(target);
    const int tile = get_global_id(1), size = size_of(tiling.x);
    const int top = get_group_id(0) * 2 * LINES - tiling.y.first;
    EACH_POINT (k, size) {
        const int stored = LEAST(k, size - k);
        EACH_LINE (line) {
            const float2 sign = (float2)(1, k == stored ? 1 : -1);
            const float2 a =
                sign * spectrum_row(PLANE(spectra), tiling, tile, top + 2 * line)[stored];
            const float2 b =
                sign * spectrum_row(PLANE(spectra), tiling, tile, top + 2 * line + 1)[stored];
            set_point(points, k, line, (float2)(a.x - b.y, a.y + b.x));
        }
    }
    transform(points, tiling.x.bits);
    const int2 origin = origin_of(tiling, tile);
    const int left = origin.x - tiling.x.first;
    const int bottom = LEAST(origin.y - tiling.y.first + tiling.y.step, target.height);
    EACH_POINT (i, LEAST(tiling.x.step, target.width - left)) {
        const int place = place_of(i - tiling.x.first, tiling.x.bits);
        EACH_LINE (line) {
            const float2 pattern = get_point(points, place, line);
            UNROLL
            for (int part = 0; part < 2; part++) {
                const int y = origin.y + top + 2 * line + part;
                if (y >= bottom)
                    break;
                const float value = ((global float *)row_at(source, y))[left + i] + MID_GRAY -
                                    (part ? pattern.y : pattern.x);
                PIXEL_AT(target, left + i, y) = (pixel)(CLAMP(value, 0, PIXEL_MAX) + 0.5f);
            }
        }
    }
}
