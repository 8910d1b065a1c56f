// A line is border if nearly all of it is black, white, or the colour of the frame's
// corner. A work-group looks for the first line that is not, from one side.

#define SAMPLES 32
#define STRAYS 2          // samples that may differ: dust, or the edge of a sprocket hole
#define NOISE (6 * LEVEL) // of a tape's black; any more would take in a pale sky
#define SOFT_EDGE 3       // lines beyond a border that may be part of it

INLINE bool is_border(Plane source, int side, int line, int2 range)
{
    const bool is_column = side % 2 == 0;
    const int lines = is_column ? source.width : source.height;
    const int length = is_column ? source.height : source.width;
    const int across = side < 2 ? line : lines - 1 - line;
    const int corner =
        side < 2 ? PIXEL_AT(source, 0, 0) : PIXEL_AT(source, source.width - 1, source.height - 1);
    int strays = 0;
    UNROLL
    for (int i = 0; i < SAMPLES; i++) {
        const int along = (2 * i + 1) * length / (2 * SAMPLES);
        const int value = PIXEL_AT(source, is_column ? across : along, is_column ? along : across);
        strays += value > range.x + NOISE && value < range.y - NOISE &&
                  MOST(value - corner, corner - value) > 2 * LEVEL;
    }
    return strays <= STRAYS;
}

// In pixels. All work-items call this. Sides go clockwise from the left.
INLINE int border_width(Plane source, int side, int2 range, local int *first)
{
    // What goes on further than this is the picture's own sky or shadow.
    const int most = (side % 2 ? source.height : source.width) * 2 / 5;
    if (get_local_id(0) == 0)
        *first = INT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    int line = get_local_id(0);
    while (line < most && is_border(source, side, line, range))
        line += GROUP;
    if (line < most)
        atomic_min(first, line);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *first > 0 && *first < most ? LEAST(*first + SOFT_EDGE, most) : 0;
}

KERNEL(GROUP, 1) find_borders(INPUT(source), OUTPUT(borders), int2 range)
{
    local int first;
    const int width = border_width(PLANE(source), get_global_id(1), range, &first);
    if (get_local_id(0) == 0)
        ((global int *)PLANE(borders).start)[get_global_id(1)] = width;
}
