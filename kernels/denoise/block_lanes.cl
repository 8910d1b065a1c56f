// Moving data for a strip of blocks that start at every fourth pixel. A CPU has one block in each
// lane of its vectors, and a GPU one in each work-item. Strips overlap by one block.

#if WIDE
#define STRIP 16
typedef naturals UNALIGNED Words;
// Unrolling would only slow its compiler.
#define EACH_OF_EIGHT(i) _Pragma("nounroll") for (int i = 0; i < 8; i++)
#else
#define STRIP 32
typedef naturals Words;
#define EACH_OF_EIGHT(i)                                                                           \
    UNROLL                                                                                         \
    for (int i = 0; i < 8; i++)
#endif

// Four pixels from each block's `start` on.
INLINE void load_four(naturals *four, const global uint *start)
{
#if WIDE
    const global Words *all = (const global Words *)start;
    naturals a = (naturals)(all[0].even, all[1].even), b = (naturals)(all[2].even, all[3].even);
    naturals c = (naturals)(all[0].odd, all[1].odd), d = (naturals)(all[2].odd, all[3].odd);
    four[0] = (naturals)(a.even, b.even), four[1] = (naturals)(c.even, d.even);
    four[2] = (naturals)(a.odd, b.odd), four[3] = (naturals)(c.odd, d.odd);
#else
    const uint4 all = *(const global uint4 *)start;
    four[0] = all.x, four[1] = all.y, four[2] = all.z, four[3] = all.w;
#endif
}

INLINE reals low_half(naturals pair)
{
    return as_reals(pair & 0xffff | as_uint(MANTISSA_ONE)) - MANTISSA_ONE;
}

// The value of the block to the right. The last lane gets none that counts.
INLINE reals from_right(reals value, local float *exchange)
{
#if WIDE
    return value.s123456789abcdeff;
#elif PTX
    __asm__ volatile("shfl.sync.down.b32 %0, %0, 1, 31, -1;" : "+f"(value));
    return value;
#else
    exchange[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = exchange[LEAST(get_local_id(0) + 1, STRIP - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
#endif
}

// The first `count` words. On a GPU that is this work-item's one, or none.
INLINE void store_words(global uint *start, const naturals *words, int count)
{
#if WIDE
    if (count == STRIP - 1)
        __builtin_memcpy(start, words, 4 * (STRIP - 1));
    else if (count == 2 * (STRIP - 1))
        __builtin_memcpy(start, words, 8 * (STRIP - 1));
    else
        for (int i = 0; i < count; i++)
            start[i] = ((const uint *)words)[i];
#else
    if (count > 0)
        *start = *words;
#endif
}

// Four samples of `bytes` each, for the first `cells` lanes.
INLINE void store_four(global uchar *start, const naturals *four, int bytes, int cells)
{
    naturals low = four[0] | four[1] << 8 * bytes, high = four[2] | four[3] << 8 * bytes;
#if WIDE
    naturals words[2] = {low | high << 16};
    if (bytes == 2) {
        words[0].even = low.lo, words[0].odd = high.lo;
        words[1].even = low.hi, words[1].odd = high.hi;
    }
    store_words((global uint *)start, words, cells * bytes);
#else
    if (cells > 0 && bytes == 2)
        *(global uint2 *)start = (uint2)(low, high);
    else if (cells > 0)
        *(global uint *)start = low | high << 16;
#endif
}

INLINE naturals to_sample(reals value, float most)
{
    value = MOST(value, (reals)0), value = LEAST(value, (reals)most);
    return TO(naturals, as_wholes(value + MANTISSA_ONE) & 0xffff);
}
