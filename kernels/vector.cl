// The vector layer, compiled ahead of every kernel. A filter writes its arithmetic once over these
// types, and they become 64-byte vectors on a CPU, packed 16-bit PTX on recent NVIDIA cards, and
// plain OpenCL elsewhere.
//
//   DEPTH  bits a sample, from the filter
//   WIDE   1 for the CPU traversal: one work-item a group, which loops over whole vectors
//   PTX    the compute capability that inline PTX may assume, or 0

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define KERNEL(columns, rows) kernel __attribute__((reqd_work_group_size(columns, rows, 1))) void

#if DEPTH > 8
typedef ushort pixel;
#define PIXEL_BYTES 2
#else
typedef uchar pixel;
#define PIXEL_BYTES 1
#endif
#define PIXEL_MAX ((1 << DEPTH) - 1)
#define LEVEL (1 << (DEPTH - 8)) // the codes in one 8-bit level

// Every row starts on a multiple of 64 bytes, and may be read and written up to the next one.
typedef struct {
    global uchar *start;
    int pitch, width, height;
} Plane;

// A kernel declares `INPUT(name)` or `OUTPUT(name)`, and `PLANE(name)` gives that plane.
#define INPUT(name) const global uchar *restrict name##_memory, int4 name##_shape
#define OUTPUT(name) global uchar *restrict name##_memory, int4 name##_shape
// For memory that work-items hand to each other: `restrict` would let loads cross a barrier.
#define SHARED(name) global uchar *name##_memory, int4 name##_shape
#define PLANE(name) make_plane((global uchar *)name##_memory, name##_shape)

INLINE Plane make_plane(global uchar *memory, int4 shape)
{
    const Plane plane = {memory + shape.x, shape.y, shape.z, shape.w};
    return plane;
}

// Operators, because a CPU driver may turn the built-in functions into calls.
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) < (b) ? (b) : (a))
#define CLAMP(value, low, high) LEAST(MOST(value, low), high)

// Damaged input can have bits set above its depth.
INLINE uint valid(uint code)
{
    return DEPTH % 8 ? LEAST(code, (uint)PIXEL_MAX) : code;
}

INLINE global uchar *row_at(Plane plane, int y)
{
    return plane.start + y * plane.pitch;
}

// Beyond the frame its edge pixels go on for ever.
INLINE global uchar *nearest_row(Plane plane, int y)
{
    return row_at(plane, CLAMP(y, 0, plane.height - 1));
}

// Adding this rounds a small float, and leaves the integer in its low bits. A GPU's own conversions
// run at an eighth of its speed.
#define MANTISSA_ONE 0x1p23f

#if WIDE

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define UNALIGNED __attribute__((aligned(1)))

// `lanes`: pixels side by side, for filters that only compare them.
#define LANES (64 / PIXEL_BYTES)
typedef VECTOR(pixel, LANES) lanes;
typedef lanes UNALIGNED unaligned_lanes;
#define lanes_min(a, b) LEAST(a, b)
#define lanes_max(a, b) MOST(a, b)

// `reals`: pixels side by side, for filters that weigh them.
#define REALS 16
typedef float16 reals;
typedef int16 wholes;
#define as_reals as_float16
#define as_wholes as_int16
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
typedef uint16 naturals;
#define TO(type, value) __builtin_convertvector(value, type)

// Writes the vectors at x - LANES, x and x + LANES to `line`, with the row's edges continued. It
// needs room for four.
INLINE void continue_edges(pixel *line, const global pixel *row, int x, int width)
{
    lanes *vectors = (lanes *)line;
    const global lanes *centre = (const global lanes *)(row + x);
    vectors[0] = x > 0 ? centre[-1] : (lanes)row[0];
    vectors[1] = centre[0];
    vectors[2] = x + LANES < width ? centre[1] : (lanes)row[width - 1];
    if (width - x < 2 * LANES)
        *(unaligned_lanes *)(line + LANES + width - x) = (lanes)row[width - 1];
}

// Points `starts` at pixel `left` of each row, such that `reach` pixels on either side of that
// vector can be read. A CPU has one address space, so the same loads serve the plane and `lines`.
INLINE void find_windows(uintptr_t *starts, lanes lines[][4], const global pixel *const *rows,
                         int count, int left, int reach, int width)
{
    UNROLL
    for (int y = 0; y < count; y++)
        starts[y] = (uintptr_t)(rows[y] + left);
    if (left > 0 && left + LANES + reach <= width)
        return;
    UNROLL
    for (int y = 0; y < count; y++) {
        continue_edges((pixel *)lines[y], rows[y], left, width);
        starts[y] = (uintptr_t)&lines[y][1];
    }
}

// A bit for each lane of a comparison's result.
INLINE uint true_bits(char16 truths)
{
#ifdef __SSE2__
    return __builtin_ia32_pmovmskb128(truths);
#else
    const ulong2 bits = (as_ulong2(truths) & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return bits.x | bits.y << 8;
#endif
}

typedef VECTOR(pixel, REALS) pixels;
typedef pixels UNALIGNED unaligned_pixels;

// Stores the low bits of each value.
INLINE void store_pixels(global uchar *row, int x, wholes values)
{
    *(global pixels *)(row + x * PIXEL_BYTES) = TO(pixels, values);
}

#else

#define REALS 1
typedef float reals;
typedef int wholes;
#define as_reals as_float
#define as_wholes as_int
#define LANE_NUMBERS 0
typedef uint naturals;
#define TO(type, value) ((type)(value))

// Picks four of the eight bytes of `low` and `high`, by the four low hex digits of `selector`.
INLINE uint permute(uint low, uint high, uint selector)
{
#if PTX
    uint result;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
    return result;
#else
    const ulong bytes = (ulong)high << 32 | low;
    uint result = 0;
    UNROLL
    for (int i = 0; i < 4; i++)
        result |= (uint)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
    return result;
#endif
}

// A GPU reads rows as aligned 32-bit words.
#define WORD_PIXELS (4 / PIXEL_BYTES)

// How to read one word of any row, at a position that may lie beyond the row's ends.
typedef struct {
    int index;
    uint selector;
} WordColumn;

INLINE WordColumn word_column(int x, int width)
{
    WordColumn column = {(uint)CLAMP(x, 0, width - 1) / WORD_PIXELS, 0x3210};
    const int last = CLAMP(width - 1 - x, 0, WORD_PIXELS - 1);
    const uint edge = x < 0 ? 0 : (uint)(width - 1) % WORD_PIXELS;
    const uint repeated = PIXEL_BYTES == 1 ? edge * 0x1111 : edge * 0x2222 + 0x1010;
    const uint beyond = x < 0 || x >= width ? 0xffff : 0xffff << 4 * PIXEL_BYTES * (last + 1);
    column.selector = (column.selector & ~beyond) | (repeated & beyond);
    return column;
}

INLINE uint load_word(const global uchar *row, WordColumn column)
{
    return permute(((const global uint *)row)[column.index], 0, column.selector);
}

// `lanes`: two pixels of 16 bits each, for filters that only compare them.
#if PTX >= 90
typedef uint lanes;
#define as_lanes(word) (word)

INLINE lanes lanes_min(lanes a, lanes b)
{
    lanes result;
    __asm__("min.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

INLINE lanes lanes_max(lanes a, lanes b)
{
    lanes result;
    __asm__("max.u16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
}
#else
typedef ushort2 lanes;
#define as_lanes(word) as_ushort2(word)
#define lanes_min(a, b) min(a, b)
#define lanes_max(a, b) max(a, b)
#endif

// Pixels `first` and `second` of a row of words. A byte fills both halves of its lane, which keeps
// the order of values and takes one instruction.
INLINE lanes pair_pixels(const uint *words, int first, int second)
{
    const uint low = first % WORD_PIXELS * PIXEL_BYTES;
    const uint high = second % WORD_PIXELS * PIXEL_BYTES + 4;
    const uint selector = (low + (high << 8)) * 0x11 + (PIXEL_BYTES - 1) * 0x1010;
    return as_lanes(permute(words[first / WORD_PIXELS], words[second / WORD_PIXELS], selector));
}

// Stores eight pixels, of which `pairs[i]` holds i and i + 4.
INLINE void store_pairs(global uchar *row, int x, const lanes *pairs)
{
    const uint a = as_uint(pairs[0]), b = as_uint(pairs[1]);
    const uint c = as_uint(pairs[2]), d = as_uint(pairs[3]);
#if PIXEL_BYTES == 1
    const uint ab = permute(a, b, 0x6240), cd = permute(c, d, 0x6240);
    *(global uint2 *)(row + x) = (uint2)(permute(ab, cd, 0x5410), permute(ab, cd, 0x7632));
#else
    *(global uint4 *)(row + 2 * x) = (uint4)(permute(a, b, 0x5410), permute(c, d, 0x5410),
                                             permute(a, b, 0x7632), permute(c, d, 0x7632));
#endif
}

// Pixel `index` of a word, in the low bits of `high`.
INLINE uint word_pixel(uint word, int index, uint high)
{
    return permute(word, high, PIXEL_BYTES == 1 ? 0x7440 + index : 0x7410 + 0x22 * index);
}

INLINE float word_real(uint word, int index)
{
    return as_float(word_pixel(word, index, as_uint(MANTISSA_ONE))) - MANTISSA_ONE;
}

// The low bits of WORD_PIXELS values, as one word.
INLINE uint pack_word(const int *values)
{
#if PIXEL_BYTES == 1
    return permute(permute(values[0], values[1], 0x40), permute(values[2], values[3], 0x40),
                   0x5410);
#else
    return permute(values[0], values[1], 0x5410);
#endif
}

INLINE uint4 pack_quad(const int *values)
{
    return (uint4)(pack_word(values), pack_word(values + WORD_PIXELS),
                   pack_word(values + 2 * WORD_PIXELS), pack_word(values + 3 * WORD_PIXELS));
}

INLINE void store_eight(global uchar *row, int x, const int *values)
{
#if PIXEL_BYTES == 1
    *(global uint2 *)(row + x) = (uint2)(pack_word(values), pack_word(values + 4));
#else
    *(global uint4 *)(row + 2 * x) = pack_quad(values);
#endif
}

#endif

// The samples at x and the REALS - 1 after it, of one or two bytes each.
INLINE reals load_reals(const global uchar *row, int x, int bytes)
{
#if WIDE
    return TO(reals, bytes == 1 ? TO(int16, *(const global uchar16 *)(row + x))
                                : TO(int16, *(const global ushort16 *)(row + 2 * x)));
#else
    const uint sample = bytes == 1 ? row[x] : ((const global ushort *)row)[x];
    return as_float(sample | as_uint(MANTISSA_ONE)) - MANTISSA_ONE;
#endif
}

// To the range of a pixel.
INLINE reals clamp_reals(reals value)
{
#if WIDE
    value = value > 0 ? value : 0;
    return value < PIXEL_MAX ? value : PIXEL_MAX;
#else
    return fmin(fmax(value, 0.0f), (float)PIXEL_MAX);
#endif
}

// For a value within range. Only the low bits of the result are the pixel.
INLINE wholes round_pixel(reals value)
{
    return as_wholes(value + MANTISSA_ONE);
}

// The traversal for work on single pixels: a work-item takes EACH_ROWS rows, whole on a CPU and one
// column of them on a GPU. There the last row may come again, which lets all loads start at once.
#define EACH_ROWS 8
#if WIDE
#define PIXEL_KERNEL KERNEL(1, 1)
#define EACH_PIXEL(plane, x, y)                                                                    \
    for (int y = get_global_id(1) * EACH_ROWS, end = LEAST(y + EACH_ROWS, plane.height); y < end;  \
         y++)                                                                                      \
        for (int x = 0; x < plane.width; x++)
#else
#define PIXEL_KERNEL KERNEL(128, 1)
#define EACH_PIXEL(plane, x, y)                                                                    \
    const int x = get_global_id(0);                                                                \
    if (x >= plane.width)                                                                          \
        return;                                                                                    \
    UNROLL                                                                                         \
    for (int i = 0, y = get_global_id(1) * EACH_ROWS; i < EACH_ROWS;                               \
         i++, y = LEAST(y + 1, plane.height - 1))
#endif
#define PIXEL_AT(plane, x, y) ((global pixel *)row_at(plane, y))[x]

// Clamps to the range of a pixel, and rounds down.
INLINE wholes truncate_pixel(reals value)
{
#if PTX && DEPTH == 8
    uint result;
    __asm__("cvt.rzi.u8.f32 %0, %1;" : "=r"(result) : "f"(value));
    return result;
#else
    return TO(wholes, clamp_reals(value));
#endif
}
