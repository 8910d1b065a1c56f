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

// Every row starts on a multiple of 64 bytes, and may be read and written up to the next one.
typedef struct {
    global uchar *start;
    int pitch, width, height;
} Plane;

// A kernel declares `INPUT(name)` or `OUTPUT(name)`, and `PLANE(name)` gives that plane.
#define INPUT(name) const global uchar *restrict name##_memory, int4 name##_shape
#define OUTPUT(name) global uchar *restrict name##_memory, int4 name##_shape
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

INLINE global uchar *row_at(Plane plane, int y)
{
    return plane.start + y * plane.pitch;
}

// Beyond the frame its edge pixels go on for ever.
INLINE global uchar *nearest_row(Plane plane, int y)
{
    return row_at(plane, CLAMP(y, 0, plane.height - 1));
}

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
typedef reals UNALIGNED unaligned_reals;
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

#else

#define REALS 1
typedef float reals;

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

// A GPU converts between integers and floats at an eighth of its speed, so these use the float
// whose mantissa is the integer.
#define MANTISSA_ONE 0x1p23f

INLINE float word_pixel(uint word, int index)
{
    const uint selector = PIXEL_BYTES == 1 ? 0x7440 + index : 0x7410 + 0x22 * index;
    return as_float(permute(word, as_uint(MANTISSA_ONE), selector)) - MANTISSA_ONE;
}

// Four pixels, from PIXEL_BYTES words.
INLINE float4 load_quad(const global uchar *row, const WordColumn *columns)
{
    const uint first = load_word(row, columns[0]), last = load_word(row, columns[PIXEL_BYTES - 1]);
    return (float4)(word_pixel(first, 0), word_pixel(first, 1), word_pixel(last, WORD_PIXELS - 2),
                    word_pixel(last, WORD_PIXELS - 1));
}

// Rounds WORD_PIXELS values, which must be within range, into one word.
INLINE uint pack_word(const float *values)
{
    const uint a = as_uint(values[0] + MANTISSA_ONE), b = as_uint(values[1] + MANTISSA_ONE);
#if PIXEL_BYTES == 1
    const uint c = as_uint(values[2] + MANTISSA_ONE), d = as_uint(values[3] + MANTISSA_ONE);
    return permute(permute(a, b, 0x40), permute(c, d, 0x40), 0x5410);
#else
    return permute(a, b, 0x5410);
#endif
}

INLINE uint4 pack_quad(const float *values)
{
    return (uint4)(pack_word(values), pack_word(values + WORD_PIXELS),
                   pack_word(values + 2 * WORD_PIXELS), pack_word(values + 3 * WORD_PIXELS));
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
