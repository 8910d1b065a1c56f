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
