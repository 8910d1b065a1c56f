// What goes ahead of a user's kernel, in place of vector.cl. The user's file shares its names, so
// those that are no part of the contract end in an underscore.
//
//   DEPTH_              bits a sample
//   PLANES_             with alpha, which makes the number even
//   RGB_                whether they are G, B and R
//   SHIFT_X_, SHIFT_Y_  how far chroma is subsampled
//   WIDE_               1 for the CPU traversal

#define PARAMETER(...)
#define INLINE_ static inline __attribute__((always_inline))
#define FULL_ ((1 << DEPTH_) - 1)
#define NEUTRAL_ (1 << (DEPTH_ - 1))
#define HAS_ALPHA_ (PLANES_ % 2 == 0)
#define HAS_CHROMA_ (PLANES_ >= 3 && !RGB_)

#if DEPTH_ > 8
typedef ushort Sample_;
#else
typedef uchar Sample_;
#endif

typedef struct {
    global uchar *memory;
    int offsets[4], pitches[4];
} Picture_;

typedef struct {
    float black, luma_span, chroma_span, red, blue;
} Coding_;

typedef struct {
    int width, height;
    float time;
    int number;
    PARAMETER_FIELDS
    Picture_ previous_, current_, next_;
    Coding_ coding_;
    int fields_, parity_, chroma_rows_;
} Frame;

INLINE_ float4 filter_(Frame frame, int x, int y);

// Operators, because a CPU driver may turn the built-in functions into calls. NaN gives 0.
#define LIMIT_(value, most) ((value) > 0 ? (value) < (most) ? (value) : (most) : 0)

INLINE_ global Sample_ *sample_(Picture_ picture, int plane, int x, int row)
{
    return (global Sample_ *)(picture.memory + picture.offsets[plane] +
                              row * picture.pitches[plane]) +
           x;
}

INLINE_ int row_(Frame frame, int y)
{
    return y * frame.fields_ + frame.parity_;
}

INLINE_ float4 read_(Frame frame, Picture_ picture, int x, int y)
{
    const Coding_ coding = frame.coding_;
    x = LIMIT_(x, frame.width - 1);
    y = LIMIT_(y, frame.height - 1);
    const int row = row_(frame, y);
    const float alpha = HAS_ALPHA_ ? *sample_(picture, PLANES_ - 1, x, row) * (1.0f / FULL_) : 1;
    const float luma = (*sample_(picture, 0, x, row) - coding.black) * (1 / coding.luma_span);
    if (RGB_)
        return (float4)(*sample_(picture, 2, x, row) * (1.0f / FULL_), luma,
                        *sample_(picture, 1, x, row) * (1.0f / FULL_), alpha);
    if (!HAS_CHROMA_)
        return (float4)(luma, luma, luma, alpha);
    const int chroma_row = LIMIT_(row_(frame, y >> SHIFT_Y_), frame.chroma_rows_ - 1);
    const float blue = (*sample_(picture, 1, x >> SHIFT_X_, chroma_row) - NEUTRAL_) *
                       (2 * (1 - coding.blue) / coding.chroma_span);
    const float red = (*sample_(picture, 2, x >> SHIFT_X_, chroma_row) - NEUTRAL_) *
                      (2 * (1 - coding.red) / coding.chroma_span);
    const float green =
        (coding.red * red + coding.blue * blue) * (1 / (coding.red + coding.blue - 1));
    return (float4)(luma + red, luma + green, luma + blue, alpha);
}

INLINE_ float4 pixel(Frame frame, int x, int y)
{
    return read_(frame, frame.current_, x, y);
}

INLINE_ float4 previous_pixel(Frame frame, int x, int y)
{
    return read_(frame, frame.previous_, x, y);
}

INLINE_ float4 next_pixel(Frame frame, int x, int y)
{
    return read_(frame, frame.next_, x, y);
}

INLINE_ void write_(Picture_ picture, int plane, int x, int row, float code)
{
    *sample_(picture, plane, x, row) = (Sample_)LIMIT_(code + 0.5f, FULL_);
}

// Writes all but chroma, and returns how far blue and red lie from luma.
INLINE_ float2 write_pixel_(Picture_ output, Coding_ coding, int x, int row, float4 colour)
{
    const float luma =
        colour.y + coding.red * (colour.x - colour.y) + coding.blue * (colour.z - colour.y);
    write_(output, 0, x, row, (RGB_ ? colour.y : luma) * coding.luma_span + coding.black);
    if (RGB_) {
        write_(output, 1, x, row, colour.z * FULL_);
        write_(output, 2, x, row, colour.x * FULL_);
    }
    if (HAS_ALPHA_)
        write_(output, PLANES_ - 1, x, row, colour.w * FULL_);
    return colour.zx - luma;
}

INLINE_ Picture_ picture_(global uchar *memory, int8 at)
{
    const Picture_ picture = {memory, {at.s0, at.s1, at.s2, at.s3}, {at.s4, at.s5, at.s6, at.s7}};
    return picture;
}

#define PICTURE_(name) global uchar *restrict name##_memory, int8 name##_places
#define OPEN_(name) picture_(name##_memory, name##_places)

// Makes the pixels that share one sample of chroma, and gives that their mean.
INLINE_ void make_cell_(Frame frame, Picture_ output, int column, int line)
{
    const Coding_ coding = frame.coding_;
    float2 chroma = 0;
#pragma unroll
    for (int i = 0; i < 1 << (SHIFT_X_ + SHIFT_Y_); i++) {
        const int x = LIMIT_((column << SHIFT_X_) + (i & ((1 << SHIFT_X_) - 1)), frame.width - 1);
        const int y = LIMIT_((line << SHIFT_Y_) + (i >> SHIFT_X_), frame.height - 1);
        chroma += write_pixel_(output, coding, x, row_(frame, y), filter_(frame, x, y));
    }
    const int row = row_(frame, line);
    if (HAS_CHROMA_ && row < frame.chroma_rows_) {
        chroma *= coding.chroma_span / (2 << (SHIFT_X_ + SHIFT_Y_));
        write_(output, 1, column, row, chroma.x * (1 / (1 - coding.blue)) + NEUTRAL_);
        write_(output, 2, column, row, chroma.y * (1 / (1 - coding.red)) + NEUTRAL_);
    }
}

// `shape` is the frame's width, height and number of fields, and the field to work on.
kernel __attribute__((reqd_work_group_size(WIDE_ ? 1 : 64, WIDE_ ? 1 : 2, 1))) void
run_(PICTURE_(previous), PICTURE_(current), PICTURE_(next), PICTURE_(output), int4 shape,
     float8 codes, float time, int number, float16 parameters_)
{
    const Coding_ coding = {codes.s0, codes.s1, codes.s2, codes.s3, codes.s4};
    const Frame frame = {shape.x,
                         (shape.y - shape.w + shape.z - 1) >> (shape.z - 1),
                         time,
                         number,
                         PARAMETER_VALUES OPEN_(previous),
                         OPEN_(current),
                         OPEN_(next),
                         coding,
                         shape.z,
                         shape.w,
                         ((shape.y - 1) >> SHIFT_Y_) + 1};
    const int columns = ((frame.width - 1) >> SHIFT_X_) + 1, line = get_global_id(1);
    if (line << SHIFT_Y_ >= frame.height)
        return;
    for (int column = get_global_id(0); column < columns; column += WIDE_ ? 1 : columns)
        make_cell_(frame, OPEN_(output), column, line);
}

// Left to itself, a CPU driver calls the user's functions with a copy of the Frame for each pixel.
#if WIDE_ && defined __clang__
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#define END_OF_FILE_ _Pragma("clang attribute pop")
#else
#define END_OF_FILE_
#endif
