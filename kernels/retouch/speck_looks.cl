// What is measured of a shape, in 8-bit levels.

#define COURSE_STEPS 10 // of half a shape's width, each way
#define MOST_ALIKE 14   // of those steps, in both neighbours
#define TALL 10         // rows of a shape, of which every other is enough

typedef struct {
    int count, sum, squares;
} Sums;

INLINE void add(Sums *sums, int value)
{
    sums->count++, sums->sum += value, sums->squares += value * value;
}

INLINE float mean(Sums sums)
{
    return (float)sums.sum / sums.count;
}

INLINE float deviation(Sums sums)
{
    return sqrt((float)((long)sums.squares * sums.count - (long)sums.sum * sums.sum)) / sums.count;
}

// Around a shape lies its edge, one line of pixels, and then its ring, two more.
typedef struct {
    int outline, ring;    // the pixels of each
    float ground, spread; // the ring's mean and deviation
    float height;         // of the shape above the ring, or below it for a dark one
    float blur;           // the part of that height which the edge has
} Looks;

INLINE Looks look_at(const Shape *shape, const global uchar *corner, int pitch, int sign)
{
    Sums core = {0}, edge = {0}, ring = {0};
    for (int y = shape->top - RIM; y <= shape->bottom + RIM; y++) {
        const global uchar *row = corner + y * pitch;
        const uint near = grown_row(shape, y, 1);
        EACH_BIT (x, shape->rows[y])
            add(&core, row[x]);
        EACH_BIT (x, near & ~shape->rows[y])
            add(&edge, row[x]);
        EACH_BIT (x, grown_row(shape, y, RIM) & ~near)
            add(&ring, row[x]);
    }
    const float ground = mean(ring), height = MOST(sign * (mean(core) - ground), 1.0f);
    return (Looks){edge.count,      ring.count, ground,
                   deviation(ring), height,     sign * (mean(edge) - ground) / height};
}

// The typical slope (x) and curvature (y) on the ring's outer line. Roots keep one edge that passes
// by from counting as texture.
INLINE float2 texture_around(const Shape *shape, const global uchar *corner, int pitch)
{
    float slopes = 0;
    int curves = 0, count = 0;
    for (int y = shape->top - RIM; y <= shape->bottom + RIM; y++) {
        EACH_BIT (x, grown_row(shape, y, RIM) & ~grown_row(shape, y, RIM - 1)) {
            const global uchar *at = corner + y * pitch + x;
            slopes +=
                native_sqrt((float)(DISTANCE(at[1], at[-1]) + DISTANCE(at[pitch], at[-pitch])));
            curves += DISTANCE(at[1] + at[-1] + at[pitch] + at[-pitch], 4 * *at);
            count++;
        }
    }
    count = MOST(count, 1);
    return (float2)(slopes * slopes / count, curves) / count;
}

// How many other pixels on the window's even rows are half as far from the ground as the shape is.
INLINE int count_clutter(const Shape *shape, const global uchar *corner, int pitch, Looks looks,
                         int sign)
{
    const int limit = CLAMP(looks.ground + sign * looks.height / 2, 1.0f, 254.0f);
    int count = 0;
    for (int y = 0; y < SIDE; y += 2)
        count += popcount(beyond(corner + y * pitch, limit, sign) & in_frame(shape, y) &
                          ~grown_row(shape, y, 2));
    return count;
}

// How many of a window's pixels are as far from the ground as the shape is, nearly.
INLINE int count_alike(const global uchar *corner, int pitch, Looks looks, int sign)
{
    const int limit = CLAMP(looks.ground + sign * looks.height * 0.8f, 1.0f, 254.0f);
    int count = 0;
    for (int y = 0; y < SIDE; y++)
        count += popcount(beyond(corner + y * pitch, limit, sign));
    return count;
}

typedef struct {
    int count;
    bool is_in_letter; // in its eye, ink and paper have changed places
} Strokes;

// How often rows near the shape cross a thin stroke of its own ink; never unless they are mostly
// its own paper. `centre` is at `at` in a level of `size`, and the shape is `across` pixels wide.
INLINE Strokes count_strokes(const global uchar *centre, int pitch, int2 at, int2 size, int across,
                             Looks looks, int sign)
{
    const int unit = MOST(across, 3), step = MOST(unit / 3, 1), ground = sign * rint(looks.ground);
    const int2 reach = (int2)(12, 4) * unit, from = -LEAST(at, reach),
               to = LEAST(size - 1 - at, reach);
    const int grain = 0.1f * looks.height, ink = 0.5f * looks.height;
    const int least_alike = 0.8f * looks.height, most_alike = 1.6f * looks.height;
    int strokes = 0, paper = 0, bare = 0, alike = 0;
    for (int y = from.y; y <= to.y; y += (unit + 1) / 2) {
        const int own_reach = DISTANCE(y, 0) <= across ? across + step : -1;
        int run = INT_MAX / 2, darkest = 0;
        // Without branches, so that the loads need not wait for each other.
#pragma unroll 8
        for (int x = from.x; x <= to.x; x += step) {
            const int tone = sign * centre[y * pitch + x] - ground;
            const int is_bare = tone <= ink, is_beside = (x > own_reach) | (x < -own_reach);
            strokes += is_bare & is_beside & (run <= 2 * unit) & (darkest > least_alike) &
                       (darkest < most_alike);
            alike += (tone > least_alike) & (tone < most_alike);
            paper += (tone <= grain) & (tone >= -grain);
            bare += is_bare;
            run = is_bare ? 0 : run + step;
            darkest = is_bare ? 0 : MOST(darkest, tone);
        }
    }
    return (Strokes){7 * paper > 5 * bare ? strokes : 0, alike > bare};
}

typedef struct {
    Plane planes[3];
    int2 shift;
    int depth;
    bool is_rgb, is_gray;
} Colours;

INLINE float sample_near(const Colours *colours, int index, int2 at)
{
    const Plane plane = colours->planes[index];
    const global uchar *row = nearest_row(plane, at.y);
    const int x = CLAMP(at.x, 0, plane.width - 1);
    return (colours->depth > 8 ? ((const global ushort *)row)[x] : row[x]) >> (colours->depth - 8);
}

INLINE float2 chroma_at(const Colours *colours, int2 at)
{
    at >>= colours->shift;
    const float2 pair = (float2)(sample_near(colours, 1, at), sample_near(colours, 2, at));
    if (!colours->is_rgb)
        return pair - 128;
    const float2 beyond_green = pair - sample_near(colours, 0, at);
    return 0.5f * beyond_green - (float2)(0.081f, 0.169f) * beyond_green.yx;
}

INLINE float size_of(float2 chroma)
{
    return sqrt(chroma.x * chroma.x + chroma.y * chroma.y);
}

typedef struct {
    float added;   // chroma that the surroundings lack
    float drained; // the part of theirs that is missing
} Tint;

INLINE Tint compare_tint(const Colours *colours, int2 centre, int reach)
{
    if (colours->is_gray)
        return (Tint){0};
    const float2 own = chroma_at(colours, centre);
    float2 around = 0;
    UNROLL
    for (int i = 0; i < 4; i++)
        around +=
            chroma_at(colours, centre + reach * (int2)((i == 0) - (i == 1), (i == 2) - (i == 3))) /
            4;
    const float size = size_of(around);
    const float kept = (own.x * around.x + own.y * around.y) / (size * size + 0.001f);
    return (Tint){size_of(own - CLAMP(kept, 0.0f, 1.0f) * around),
                  MOST(size - size_of(own), 0.0f) / (size + 3)};
}

// A ball is news in every frame, but both neighbours have its like, and little else of that tone,
// on one course through it. The second neighbour is `ratio` times as far along as the first. The
// frames can be read for `reach` around the shape's `centre`.
INLINE bool is_in_flight(const global uchar *centre, int pitch, int frame_bytes, int2 reach,
                         int ratio, int across, Looks looks, int sign)
{
    const int step = MOST(across / 2, 2), ground = sign * rint(looks.ground);
    const int least = 0.7f * looks.height, most = 1.5f * looks.height, faint = 0.4f * looks.height;
    const int2 steps = LEAST(reach / (step * MOST(ratio, 1)), (int2)COURSE_STEPS);
    int courses = 0, alike = 0;
    for (int y = -steps.y; y <= steps.y; y++) {
#pragma unroll 4
        for (int x = -steps.x; x <= steps.x; x++) {
            const int first = (y * pitch + x) * step, second = ratio * first;
            const int a = sign * centre[frame_bytes + first] - ground,
                      b = sign * centre[2 * frame_bytes + second] - ground;
            const int own = MOST(sign * centre[first], sign * centre[second]) - ground;
            const int in_first = (a > least) & (a < most) & (own < faint),
                      in_second = (b > least) & (b < most) & (own < faint);
            courses += in_first & in_second;
            alike += in_first + in_second;
        }
    }
    return courses && alike <= MOST_ALIKE;
}

// How a neighbouring frame compares, within a pixel of where block motion points.
typedef struct {
    float misfit;        // of the ring, where it fits best
    float novelty;       // the shape's height that is missing there
    float least_novelty; // anywhere
    int alike;
} Likeness;

INLINE Likeness compare_frame(const Shape *shape, const global uchar *corner,
                              const global uchar *other, int pitch, int sign)
{
    Sums cores[9] = {{0}}, rings[9] = {{0}};
    const int step = shape->bottom - shape->top > TALL ? 2 : 1;
    for (int y = shape->top - RIM; y <= shape->bottom + RIM; y += step) {
        const global uchar *row = corner + y * pitch, *there = other + y * pitch;
#define ADD_SHIFTS(sums)                                                                           \
    UNROLL                                                                                         \
    for (int i = 0; i < 9; i++)                                                                    \
        add(&sums[i], row[x] - (there + x)[(i / 3 - 1) * pitch + i % 3 - 1]);
        EACH_BIT (x, shape->rows[y]) {
            ADD_SHIFTS(cores)
        }
        EACH_BIT (x, grown_row(shape, y, RIM) & ~grown_row(shape, y, 1)) {
            ADD_SHIFTS(rings)
        }
    }
    Likeness likeness = {INFINITY, 0, INFINITY};
    UNROLL
    for (int i = 0; i < 9; i++) {
        const float novelty = sign * (mean(cores[i]) - mean(rings[i]));
        const float misfit = deviation(rings[i]);
        if (misfit < likeness.misfit)
            likeness.misfit = misfit, likeness.novelty = novelty;
        likeness.least_novelty = LEAST(likeness.least_novelty, novelty);
    }
    return likeness;
}
