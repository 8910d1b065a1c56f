// The traversal for a grid of small, separate jobs, launched by pass_launch_cells(): a work-item
// takes one job on a GPU, and a row of them on a CPU.

#if WIDE
#define CELL_KERNEL KERNEL(1, 1)
#else
#define CELL_KERNEL KERNEL(32, 4)
#endif

#define EACH_CELL(x, y, columns, rows)                                                             \
    for (int y = get_global_id(1), x = get_global_id(0); y < (rows) && x < (columns);              \
         x += WIDE ? 1 : (columns))

#define DIVIDE_UP(value, step) (((value) + (step)-1) / (step))
#define DISTANCE(a, b) MOST((a) - (b), (b) - (a))

// Beyond its ends, a line of `size` goes on as its mirror image, once.
INLINE int mirrored(int at, int size)
{
    return CLAMP(at < 0 ? -1 - at : at < size ? at : 2 * size - 1 - at, 0, size - 1);
}

#define EACH_BIT(x, bits)                                                                          \
    for (uint rest = bits, x; rest && (x = 31 - clz(rest), rest ^= 1u << x, true);)
