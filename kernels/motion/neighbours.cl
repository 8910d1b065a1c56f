// Link i lies between the frames at the distances i - REACH and i - REACH + 1.

#define MOST_REPEATS 4 // what stays for longer is a picture at rest, and not one frame of film
#define MOST_CODING_CHANGE 32

CELL_KERNEL shift_links(INPUT(before), OUTPUT(links))
{
    EACH_CELL (x, y, 2 * REACH - 1, links_shape.w)
        ((global int2 *)row_at(PLANE(links), y))[x] =
            ((const global int2 *)row_at(PLANE(before), y))[x + 1];
}

// The link that leads away from the frame at `distance`, to the `side` -1 or 1.
INLINE int2 link_from(const global int2 *links, int distance, int side)
{
    return links[REACH + side * distance - (side < 0)];
}

// Compression makes a repeat differ a little, so repeats are told by the changes around them.
// To take a new frame for a repeat costs only a more distant
// neighbour.
INLINE int most_repeat_change(const global int2 *links, int2 reach)
{
    int largest = 0;
    for (int i = REACH - reach.x; i < REACH + reach.y; i++)
        largest = MOST(largest, links[i].y ? 0 : links[i].x);
    return LEAST(largest / 3, MOST_CODING_CHANGE);
}

// The distances of the first two frames on one side that change by more than `least`; 0 for none.
INLINE int2 find_changes(const global int2 *links, int reach, int side, int least, int *repeats)
{
    int2 found = 0;
    for (int i = 0; i < reach && !found.y && !link_from(links, i, side).y; i++) {
        if (link_from(links, i, side).x <= least)
            *repeats += !found.x;
        else if (found.x)
            found.y = side * (i + 1);
        else
            found.x = side * (i + 1);
    }
    return found;
}

// Writes how many there are, and their two distances.
KERNEL(1, 1) choose(INPUT(links), int2 reach, OUTPUT(choice))
{
    const global int2 *links = (const global int2 *)PLANE(links).start;
    const int least = most_repeat_change(links, reach);
    int repeats = 1;
    int2 past = find_changes(links, reach.x, -1, least, &repeats);
    int2 future = find_changes(links, reach.y, 1, least, &repeats);
    if (repeats > MOST_REPEATS || !(past.x || future.x)) {
        past = find_changes(links, reach.x, -1, -1, &repeats);
        future = find_changes(links, reach.y, 1, -1, &repeats);
    }
    const int2 pair = !past.x ? future : !future.x ? past : (int2)(past.x, future.x);
    vstore3((int3)((pair.x != 0) + (pair.y != 0), pair.x, pair.y ? pair.y : pair.x), 0,
            (global int *)PLANE(choice).start);
}

// clang-format off
#define FRAMES(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12)
// clang-format on
#define DECLARE(i) , INPUT(frame##i)
#define TAKE(i)                                                                                    \
    if (chosen == i)                                                                               \
        frame = PLANE(frame##i);

CELL_KERNEL gather(INPUT(choice), OUTPUT(both) FRAMES(DECLARE))
{
    const Plane both = PLANE(both);
    const int height = both.height / 2, is_second = get_global_id(1) >= height;
    const int chosen = REACH + ((const global int *)PLANE(choice).start)[1 + is_second];
    Plane frame = both;
    FRAMES(TAKE)
    EACH_CELL (x, y, both.pitch / 16, both.height)
        ((global uint4 *)row_at(both, y))[x] =
            ((const global uint4 *)row_at(frame, y - is_second * height))[x];
}
