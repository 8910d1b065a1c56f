#define TAPS (2 * RADIUS + 1)
#define COLUMNS 32
#define ROWS 8

typedef struct {
    float at[TAPS];
} Weights;

// Every work-item reads its whole window from global memory.
KERNEL(COLUMNS, ROWS) from_global(INPUT(source), OUTPUT(target), Weights weights)
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= source.width || y >= source.height)
        return;
    float sum = 0.5f;
    UNROLL
    for (int i = 0; i < TAPS; i++) {
        const global uchar *row = nearest_row(source, y + i - RADIUS);
        float across = 0;
        UNROLL
        for (int j = 0; j < TAPS; j++)
            across += weights.at[j] * row[CLAMP(x + j - RADIUS, 0, source.width - 1)];
        sum += weights.at[i] * across;
    }
    row_at(target, y)[x] = sum;
}

// A group reads its tile once. A work-item makes ITEM_ROWS pixels of a column, which share the sums
// of their rows.
KERNEL(COLUMNS, ROWS) from_local(INPUT(source), OUTPUT(target), Weights weights)
{
    local float tile[ROWS * ITEM_ROWS + 2 * RADIUS][COLUMNS + 2 * RADIUS];
    const Plane source = PLANE(source), target = PLANE(target);
    const int left = get_group_id(0) * COLUMNS, top = get_group_id(1) * ROWS * ITEM_ROWS;
    for (int i = get_local_id(1); i < ROWS * ITEM_ROWS + 2 * RADIUS; i += ROWS) {
        const global uchar *row = nearest_row(source, top + i - RADIUS);
        for (int j = get_local_id(0); j < COLUMNS + 2 * RADIUS; j += COLUMNS)
            tile[i][j] = row[CLAMP(left + j - RADIUS, 0, source.width - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int column = get_local_id(0), first = get_local_id(1) * ITEM_ROWS;
    float across[ITEM_ROWS + 2 * RADIUS];
    UNROLL
    for (int i = 0; i < ITEM_ROWS + 2 * RADIUS; i++) {
        across[i] = 0;
        UNROLL
        for (int j = 0; j < TAPS; j++)
            across[i] += weights.at[j] * tile[first + i][column + j];
    }
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++) {
        float sum = 0.5f;
        UNROLL
        for (int i = 0; i < TAPS; i++)
            sum += weights.at[i] * across[k + i];
        if (left + column < source.width && top + first + k < source.height)
            row_at(target, top + first + k)[left + column] = sum;
    }
}
