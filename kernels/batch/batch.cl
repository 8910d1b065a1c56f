// A kernel declares `INPUTS(name)` or `OUTPUTS(name)` for a Batch, and `PLANE_OF(name, index)`
// gives one of its planes.

#define MAX_BATCH 6

typedef struct {
    int4 at[MAX_BATCH];
} Shapes;

#define INPUTS(name) const global uchar *restrict name##_memory, Shapes name##_shapes
#define OUTPUTS(name) global uchar *restrict name##_memory, Shapes name##_shapes
#define PLANE_OF(name, index) make_plane((global uchar *)name##_memory, name##_shapes.at[index])

// For a launch of `count` times the rows that the highest plane needs. The planes take turns, so
// that a CPU's threads get equal shares.
#define BATCH_INDEX(count) ((uint)get_group_id(1) % (uint)(count))
#define BATCH_ROW(count) ((int)((uint)get_group_id(1) / (uint)(count)))
