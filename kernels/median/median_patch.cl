// Large windows are searched among 256 levels, or on a CPU up to 1,024, patch by patch.
//
// If there are enough, the levels are the pixels, and the whole plane is one patch. Deeper pixels
// are first SORTED within each patch, with its halo, and cut into 256 levels of `bucket` pixels
// each. The search then finds the level, and a short walk through its pixels the exact one.

#if SORTED
typedef uchar Level;
#else
typedef pixel Level;
#endif

typedef struct {
    int radius_x, radius_y, rank;
    int band, bands;         // the rows that one search goes down, and how many make a patch
    int side, first, bucket; // if SORTED: of a patch; this launch's first patch; see above
} Search;

#define SEARCH_PARAMETERS INPUT(source), OUTPUT(target), INPUT(levels), INPUT(places), Search search
#define FIND_PATCH(index)                                                                          \
    find_patch(PLANE(source), PLANE(target), PLANE(levels), PLANE(places), search, index)

typedef struct {
    Plane source, target, levels;
    const global uint *places; // x + (y << 16) within `levels`, in sorted order
    int2 corner, size;         // in the target
    int2 origin;               // where the corner is in `levels`
} Patch;

INLINE Patch find_patch(Plane source, Plane target, Plane levels, Plane places, Search search,
                        int index)
{
    const int2 whole = (int2)(source.width, source.height);
    Patch patch = {source, target, source, 0, (int2)0, whole, (int2)0};
#if SORTED
    const int across = (source.width + search.side - 1) / search.side;
    patch.corner =
        (int2)((search.first + index) % across, (search.first + index) / across) * search.side;
    patch.size = LEAST(whole - patch.corner, (int2)search.side);
    patch.origin = (int2)(search.radius_x, search.radius_y);
    patch.levels = levels;
    patch.levels.start = row_at(levels, index * (search.side + 2 * search.radius_y));
    patch.levels.width = patch.size.x + 2 * search.radius_x;
    patch.levels.height = patch.size.y + 2 * search.radius_y;
    patch.places = (const global uint *)row_at(places, index);
#endif
    return patch;
}

// The column of `levels` for column `x` of the patch, and likewise the row.
INLINE int level_column(Patch patch, int x)
{
    return CLAMP(patch.origin.x + x, 0, patch.levels.width - 1);
}

INLINE const global Level *level_row(Patch patch, int y)
{
    return (const global Level *)nearest_row(patch.levels, patch.origin.y + y);
}

#if SORTED

INLINE int value_at(Patch patch, int x, int y)
{
    const int2 at = patch.corner - patch.origin + (int2)(x, y);
    return valid(((const global pixel *)nearest_row(patch.source,
                                                    at.y))[CLAMP(at.x, 0, patch.source.width - 1)]);
}

INLINE int value_of(Patch patch, uint place)
{
    return value_at(patch, place & 0xffff, place >> 16);
}

// A bit for each of STRIDE places that lies in the window. X and y are compared at once: each half
// keeps its top bit if it is not below the other's.
INLINE uint find_inside(const global uint *places, uint first, uint last)
{
    const uint tops = 0x80008000;
    uint inside = 0;
#define IS_INSIDE(place) (((place + (tops - first)) & (last + tops - place) & tops) == tops)
    UNROLL
    for (int i = 0; i < STRIDE; i += WIDE ? 16 : 4) {
#if WIDE
        inside |= true_bits(TO(char16, IS_INSIDE(*(const global uint16 *)(places + i)))) << i;
#else
        const int4 bits = IS_INSIDE(*(const global uint4 *)(places + i)) & (int4)(1, 2, 4, 8);
        inside |= (uint)(bits.x | bits.y | bits.z | bits.w) << i;
#endif
    }
    return inside;
}

#if WIDE
#define TAKE_NUMBER(counter) (*(counter))++
#define COUNT_BITS(word) __builtin_popcount(word)
#else
#define TAKE_NUMBER(counter) atomic_inc(counter)
#define COUNT_BITS(word) (int)popcount(word)
#endif

#if HAS_LOCAL_COUNTERS
#define COUNTERS_SPACE local
#else
#define COUNTERS_SPACE global
#endif
#define COUNTERS_FENCE (HAS_LOCAL_COUNTERS ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE)

// A GPU has few work-groups here, so each work-item keeps several accesses in flight.
#define AT_ONCE (WIDE ? 1 : 8)
#define RUN LEAST(16, (PIXEL_MAX + 1) / GROUP)

// For pixel `first` of the patch and every GROUPth after it: its place, and its value's next
// number.
INLINE void take_numbers(uint *numbers, uint *places, COUNTERS_SPACE uint *counters, Patch patch,
                         int first, int pixels, float per_row)
{
    int values[AT_ONCE];
    UNROLL
    for (int i = 0; i < AT_ONCE; i++) {
        const int index = first + i * GROUP, y = (int)((index + 0.5f) * per_row);
        places[i] = index - y * patch.levels.width + (y << 16);
        values[i] = value_of(patch, places[i]);
    }
    UNROLL
    for (int i = 0; i < AT_ONCE; i++)
        numbers[i] = first + i * GROUP < pixels ? TAKE_NUMBER(&counters[values[i]]) : 0;
}

// A counting sort, by one work-group for each patch. The order among equals changes no result.
KERNEL(GROUP, 1)
sort_patches(INPUT(source), OUTPUT(levels), OUTPUT(places), SHARED(counters), Search search)
{
    local uint scratch[GROUP_SCRATCH];
    const Patch patch = find_patch(PLANE(source), PLANE(source), PLANE(levels), PLANE(places),
                                   search, get_global_id(1));
#if HAS_LOCAL_COUNTERS
    local uint counters[PIXEL_MAX + 1];
#else
    global uint *counters = (global uint *)row_at(PLANE(counters), get_global_id(1));
#endif
    const int item = get_local_id(0), pixels = patch.levels.width * patch.levels.height;
    const float per_row = 1.0f / patch.levels.width, per_bucket = 1.0f / search.bucket;
    for (int value = item; value <= PIXEL_MAX; value += GROUP)
        counters[value] = 0;
    barrier(COUNTERS_FENCE);
    for (int first = item; first < pixels; first += AT_ONCE * GROUP) {
        uint places[AT_ONCE], numbers[AT_ONCE];
        take_numbers(numbers, places, counters, patch, first, pixels, per_row);
    }
    barrier(COUNTERS_FENCE);

    const int share = (PIXEL_MAX + 1) / GROUP;
    COUNTERS_SPACE uint *own = counters + item * share;
    uint sum = 0;
    for (int i = 0; i < (GROUP > 1 ? share : 0); i++)
        sum += own[i];
    sum = sum_before(sum, scratch);
    for (int i = 0; i < share; i += RUN) {
        uint counts[RUN];
        UNROLL
        for (int k = 0; k < RUN; k++)
            counts[k] = own[i + k];
        UNROLL
        for (int k = 0; k < RUN; k++) {
            own[i + k] = sum;
            sum += counts[k];
        }
    }
    barrier(COUNTERS_FENCE);

    for (int first = item; first < pixels; first += AT_ONCE * GROUP) {
        uint places[AT_ONCE], numbers[AT_ONCE];
        take_numbers(numbers, places, counters, patch, first, pixels, per_row);
        UNROLL
        for (int i = 0; i < AT_ONCE; i++) {
            if (first + i * GROUP < pixels) {
                ((global uint *)patch.places)[numbers[i]] = places[i];
                row_at(patch.levels, places[i] >> 16)[places[i] & 0xffff] =
                    (int)(((int)numbers[i] + 0.5f) * per_bucket);
            }
        }
    }
}

#endif

// The result has this level, and `rank` of the window's pixels at this level come before it.
INLINE void write_result(Patch patch, Search search, int x, int y, int level, int rank)
{
#if SORTED
    const global uint *place = patch.places + level * search.bucket;
    const uint first = x + (y << 16),
               last = first + 2 * (search.radius_x + (search.radius_y << 16));
    // Places past the patch's last are rubbish, but the result comes before them.
    uint inside = find_inside(place, first, last);
    while (rank >= COUNT_BITS(inside)) {
        rank -= COUNT_BITS(inside);
        place += STRIDE;
        inside = find_inside(place, first, last);
    }
    UNROLL
    for (int bits = STRIDE / 2; bits; bits /= 2) {
        const int before = COUNT_BITS(inside & ((1u << bits) - 1)), skips = -(rank >= before);
        rank -= before & skips;
        inside >>= bits & skips;
        place += bits & skips;
    }
    level = value_of(patch, *place);
#endif
    PIXEL_AT(patch.target, patch.corner.x + x, patch.corner.y + y) = level;
}
