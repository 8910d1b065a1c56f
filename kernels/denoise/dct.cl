// The orthonormal DCT of 8x8 values, in place, with a block in each lane.

#define COS1 0.49039264f
#define COS2 0.46193977f
#define COS3 0.41573481f
#define COS4 0.35355339f
#define COS5 0.27778512f
#define COS6 0.19134172f
#define COS7 0.09754516f

// Between the four differences and the four odd frequencies. It is the same both ways.
INLINE void turn_odd(reals *v)
{
    reals a = v[0], b = v[1], c = v[2], d = v[3];
    v[0] = COS1 * a + COS3 * b + COS5 * c + COS7 * d;
    v[1] = COS3 * a - COS7 * b - COS1 * c - COS5 * d;
    v[2] = COS5 * a - COS1 * b + COS7 * c + COS3 * d;
    v[3] = COS7 * a - COS5 * b + COS3 * c - COS1 * d;
}

INLINE void forward_eight(reals *v, int step)
{
    reals even[4], odd[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        even[i] = v[i * step] + v[(7 - i) * step];
        odd[i] = v[i * step] - v[(7 - i) * step];
    }
    turn_odd(odd);
    reals outer = COS4 * (even[0] + even[3]), inner = even[1] + even[2];
    reals far = even[0] - even[3], near = even[1] - even[2];
    v[0] = outer + COS4 * inner;
    v[4 * step] = outer - COS4 * inner;
    v[2 * step] = COS2 * far + COS6 * near;
    v[6 * step] = COS6 * far - COS2 * near;
    UNROLL
    for (int i = 0; i < 4; i++)
        v[(2 * i + 1) * step] = odd[i];
}

INLINE void inverse_eight(reals *v, int step)
{
    reals odd[4] = {v[step], v[3 * step], v[5 * step], v[7 * step]};
    turn_odd(odd);
    reals mean = COS4 * v[0];
    reals outer = mean + COS4 * v[4 * step], inner = mean - COS4 * v[4 * step];
    reals far = COS2 * v[2 * step] + COS6 * v[6 * step];
    reals near = COS6 * v[2 * step] - COS2 * v[6 * step];
    reals even[4] = {outer + far, inner + near, inner - near, outer - far};
    UNROLL
    for (int i = 0; i < 4; i++) {
        v[i * step] = even[i] + odd[i];
        v[(7 - i) * step] = even[i] - odd[i];
    }
}
