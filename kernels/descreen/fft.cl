// Fourier transforms of LINES lines side by side, in place in local memory.

#define MOST_POINTS 1024

typedef struct __attribute__((aligned(8))) {
    reals re, im;
} Complex;

// A CPU's one work-item takes all lines as a vector. A GPU's work-items share out points and lines.
#if WIDE
#define GROUP 1
#define EACH_POINT(i, count) for (int i = 0; i < (count); i++)
#define EACH_LINE(line) for (int line = 0; line < LINES; line++)
#define AWAIT_POINTS()
#define FIRST_LANE(value) (value).s0
#else
#define GROUP (64 * LINES)
#define EACH_POINT(i, count) for (int i = get_local_id(0) / LINES; i < (count); i += GROUP / LINES)
#define EACH_LINE(line) for (int line = get_local_id(0) % LINES, once = 1; once; once = 0)
#define AWAIT_POINTS() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FIRST_LANE(value) (value)
#endif
#define POINTS(name) local Complex name[MOST_POINTS * LINES / REALS]

// Angles are fractions of a turn in 32 bits, so that their multiples wrap without error.
#define TURN 0x1p32f

INLINE Complex phasors(naturals angle)
{
    const reals x = TO(reals, as_wholes(angle)) * (M_PI_F / TURN);
#if PTX
    const Complex result = {native_cos(2 * x), native_sin(2 * x)};
#else
    const reals square = x * x;
    reals sine = 1, cosine = 1;
    UNROLL
    for (int n = 12; n > 0; n -= 2) {
        sine = 1 - sine * (square * (1.0f / (n * (n + 1))));
        cosine = 1 - cosine * (square * (1.0f / (n * (n - 1))));
    }
    sine *= x;
    const Complex result = {cosine * cosine - sine * sine, 2 * sine * cosine};
#endif
    return result;
}

INLINE float2 phasor(uint angle)
{
    const Complex all = phasors(angle);
    return (float2)(FIRST_LANE(all.re), FIRST_LANE(all.im));
}

INLINE Complex times(Complex a, Complex b)
{
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE Complex turned(Complex a, float2 by)
{
    return times(a, (Complex){(reals)by.x, (reals)by.y});
}

INLINE Complex scaled(Complex a, reals by)
{
    return (Complex){a.re * by, a.im * by};
}

INLINE reals energy_of(Complex a)
{
    return a.re * a.re + a.im * a.im;
}

INLINE float2 product(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE float2 conjugate(float2 a)
{
    return (float2)(a.x, -a.y);
}

INLINE Complex plus(Complex a, Complex b, float sign)
{
    const Complex result = {a.re + sign * b.re, a.im + sign * b.im};
    return result;
}

// On a GPU, points four apart or reversed would share a bank if they lay in order.
INLINE local Complex *point_at(local Complex *points, int i)
{
    return WIDE ? points + i
                : points + (i ^ ((i >> 2 ^ i >> 8) & 3)) * LINES + get_local_id(0) % LINES;
}

INLINE float2 get_point(local Complex *points, int i, int line)
{
    const local float *parts = (local float *)point_at(points, i) + line % REALS;
    return (float2)(parts[0], parts[REALS]);
}

INLINE void set_point(local Complex *points, int i, int line, float2 value)
{
    local float *parts = (local float *)point_at(points, i) + line % REALS;
    parts[0] = value.x;
    parts[REALS] = value.y;
}

// Where `transform` leaves frequency k: at its low `bits` bits, reversed.
INLINE int place_of(uint k, int bits)
{
#if PTX
    __asm__("brev.b32 %0, %0;" : "+r"(k));
    return k >> (32 - bits);
#else
    // Digit n of this is n with its four bits reversed.
    const ulong digits = 0xf7b3d591e6a2c480;
    uint reversed = 0;
    UNROLL
    for (int i = 0; i < 3; i++, k >>= 4)
        reversed = reversed << 4 | (digits >> 4 * (k & 15) & 15);
    return reversed >> (12 - bits);
#endif
}

// Two halvings at once.
INLINE void butterfly(local Complex *points, int first, int step, float2 twiddle)
{
    local Complex *a = point_at(points, first), *b = point_at(points, first + step);
    local Complex *c = point_at(points, first + 2 * step), *d = point_at(points, first + 3 * step);
    const Complex even_sum = plus(*a, *c, 1), even_difference = plus(*a, *c, -1);
    const Complex odd_sum = plus(*b, *d, 1), odd_difference = {b->im - d->im, d->re - b->re};
    const float2 twice = product(twiddle, twiddle);
    *a = plus(even_sum, odd_sum, 1);
    *b = turned(plus(even_sum, odd_sum, -1), twice);
    *c = turned(plus(even_difference, odd_difference, 1), twiddle);
    *d = turned(plus(even_difference, odd_difference, -1), product(twice, twiddle));
}

// Of 2^bits points. The inverse is the same, with input and output conjugated.
INLINE void transform(local Complex *points, int bits)
{
    AWAIT_POINTS();
    for (int span = bits; span >= 2; span -= 2) {
        const int step = 1 << (span - 2);
#if WIDE
        for (int j = 0; j < step; j++) {
            const float2 twiddle = phasor(-(uint)j << (32 - span));
            for (int first = j; first < 1 << bits; first += 4 * step)
                butterfly(points, first, step, twiddle);
        }
#else
        EACH_POINT (i, 1 << (bits - 2)) {
            const int j = i & (step - 1);
            butterfly(points, 4 * (i - j) + j, step, phasor(-(uint)j << (32 - span)));
        }
#endif
        AWAIT_POINTS();
    }
    EACH_POINT (i, bits % 2 << (bits - 1)) {
        local Complex *a = point_at(points, 2 * i), *b = point_at(points, 2 * i + 1);
        const Complex sum = plus(*a, *b, 1);
        *b = plus(*a, *b, -1);
        *a = sum;
    }
    AWAIT_POINTS();
}
