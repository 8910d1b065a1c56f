#define AREA ((2 * RADIUS + 1) * (2 * RADIUS + 1))
#define MEAN(sum) (((sum) + AREA / 2) / AREA)

KERNEL(32, 8) direct(INPUT(source), OUTPUT(target))
{
    const Plane source = PLANE(source), target = PLANE(target);
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= source.width || y >= source.height)
        return;
    uint sum = 0;
    for (int i = -RADIUS; i <= RADIUS; i++)
        for (int j = -RADIUS; j <= RADIUS; j++)
            sum += nearest_row(source, y + i)[CLAMP(x + j, 0, source.width - 1)];
    row_at(target, y)[x] = MEAN(sum);
}

// Writes the sums of the window's columns, as 16-bit words.
KERNEL(32, 8) slide_down(INPUT(source), OUTPUT(columns))
{
    const Plane source = PLANE(source), columns = PLANE(columns);
    const int x = get_global_id(0), top = get_global_id(1) * RUN;
    if (x >= source.width)
        return;
    uint sum = 0;
    for (int i = -RADIUS; i < RADIUS; i++)
        sum += nearest_row(source, top + i)[x];
    for (int y = top; y < LEAST(top + RUN, source.height); y++) {
        sum += nearest_row(source, y + RADIUS)[x];
        ((global ushort *)row_at(columns, y))[x] = sum;
        sum -= nearest_row(source, y - RADIUS)[x];
    }
}

KERNEL(32, 8) slide_along(INPUT(columns), OUTPUT(target))
{
    const Plane columns = PLANE(columns), target = PLANE(target);
    const int left = get_global_id(0) * RUN, y = get_global_id(1), last = target.width - 1;
    if (left > last || y >= target.height)
        return;
    const global ushort *row = (const global ushort *)row_at(columns, y);
    uint sum = 0;
    for (int j = -RADIUS; j < RADIUS; j++)
        sum += row[CLAMP(left + j, 0, last)];
    for (int x = left; x <= LEAST(left + RUN - 1, last); x++) {
        sum += row[LEAST(x + RADIUS, last)];
        row_at(target, y)[x] = MEAN(sum);
        sum -= row[MOST(x - RADIUS, 0)];
    }
}
