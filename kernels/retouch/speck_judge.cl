// Grows each seed into a shape, and marks those that are specks in the mask.

#define LEAST_COARSE_AREA 12  // smaller shapes are left to the finer level
#define LEAST_RING 12         // pixels
#define LONE_NEIGHBOUR_ODDS 6 // the most that one can add, since the speck may as well be in it
#define LEAST_UNSHIFTED 0.15f // of its novelty; with less, it is an edge that has moved a little
#define LEAST_NOVELTY 0.3f    // of a shape's height; with less, a neighbour has it too

// A shape in the picture ends at half its height. News has no texture to get lost in, so there the
// shape may follow a speck's soft edge and a hair's faint ends.
INLINE int grow(Shape *shape, const global uchar *seed, int pitch, bool is_news)
{
    fetch_window(seed - CENTRE * pitch - CENTRE, pitch);
    const Standing standing = stand_out(seed, pitch);
    const int low = first_of(standing.low), high = first_of(standing.high);
    const int sign = *seed > high ? 1 : -1, contrast = sign * (*seed - (low + high) / 2);
    const int floor = is_news ? CLAMP(3 + high - low, contrast / 5, contrast / 2) : contrast / 2;
    flood(shape, seed - CENTRE * pitch - CENTRE, pitch, *seed - sign * (contrast - floor), sign);
    return sign * contrast;
}

// A seed on its level of the pyramid.
typedef struct {
    int level;
    int2 at, size;
    const global uchar *corner; // of its window in the picture
    int pitch, frame_bytes;
    Plane field; // the motion into the first neighbour
    int field_bytes;
    int ratio; // of the second neighbour's distance to the first's
} Place;

// Compares the shape with the neighbours that show its place, and returns how many do; none if one
// of them has the shape too.
INLINE int consult(Likeness likeness[2], const Place *place, const Shape *shape, Looks looks,
                   int sign, int neighbours)
{
    const int2 at = place->at, last = place->size - 1;
    // Vectors at the very edge cannot follow what leaves the frame.
    const int2 inner = CLAMP(at, LEAST((int2)16, last / 2), MOST(last - 16, last / 2)) >> 3;
    Plane field = place->field;
    int seen = 0;
    for (int other = 1; other <= neighbours; other++, field.start += place->field_bytes) {
        const int2 course = block_vector(field, inner.x, inner.y), there = at + 2 * course;
        if (LEAST(there.x, there.y) < 0 || there.x > last.x || there.y > last.y)
            continue;
        const int2 vector = CLAMP(block_vector(field, at.x >> 3, at.y >> 3), -MOST_OUTSIDE - at,
                                  last + MOST_OUTSIDE - at);
        const global uchar *window =
            place->corner + other * place->frame_bytes + vector.y * place->pitch + vector.x;
        fetch_window(window, place->pitch);
        Likeness found = compare_frame(shape, place->corner, window, place->pitch, sign);
        if (found.novelty < LEAST_NOVELTY * looks.height + 2 ||
            found.least_novelty < LEAST_UNSHIFTED * found.novelty)
            return 0;
        found.alike = count_alike(window, place->pitch, looks, sign);
        likeness[1] = found;
        if (!seen++)
            likeness[0] = found;
    }
    return seen;
}

// `radii` has the largest speck's and the largest usual one's.
INLINE float judge(Shape *shape, const Place *place, bool is_news, int neighbours,
                   const Colours *colours, const global float *noise, int2 radii, float bias)
{
    const global uchar *corner = place->corner;
    const int pitch = place->pitch, level = place->level;
    shape->frame_columns = lines_in_frame(place->at.x - CENTRE, place->size.x);
    shape->frame_rows = lines_in_frame(place->at.y - CENTRE, place->size.y);
    const int contrast =
        grow(shape, corner + (is_news ? NEWS * place->frame_bytes : 0) + CENTRE * pitch + CENTRE,
             pitch, is_news);
    const int sign = contrast > 0 ? 1 : -1;
    const Extent extent = extent_of(shape);
    const int whole_area = extent.area << 2 * level;
    if (whole_area > 4 * radii.x * radii.x + 4 || (level && extent.area < LEAST_COARSE_AREA) ||
        (extent.is_open && !is_news))
        return -INFINITY;
    // Most seeds in grain are not worth a closer look.
    if (odds_of_grain(sign * contrast, extent.area, noise[2]) > 1.5f + bias)
        return -INFINITY;
    if (is_news)
        fetch_window(corner, pitch);
    const Looks looks = look_at(shape, corner, pitch, sign);
    Likeness likeness[2];
    const int seen =
        looks.ring < LEAST_RING ? 0 : consult(likeness, place, shape, looks, sign, neighbours);
    if (looks.ring < LEAST_RING || (neighbours && !seen))
        return -INFINITY;

    const int2 middle = place->at + extent.middle;
    const Suspect suspect = {
        .area = extent.area,
        .contrast = sign * contrast,
        .clutter = count_clutter(shape, corner, pitch, looks, sign),
        .oversize = whole_area / (2.4f * radii.y * radii.y),
        .stretch = (float)extent.length / extent.breadth,
        .looks = looks,
        .tint = compare_tint(colours, (middle << level) + (1 << level) / 2,
                             ((extent.length + 1) / 2 << level) + 3),
        .noise = noise[1],
        .coarse_noise = noise[2],
    };
    const float alone = odds_in_still(&suspect, texture_around(shape, corner, pitch));
    float odds = alone;
    if (seen)
        odds = odds_in_video(&suspect, likeness[0], likeness[1], alone,
                             count_alike(corner, pitch, looks, sign));
    if (seen == 1)
        odds = LEAST(odds, alone + LONE_NEIGHBOUR_ODDS);
    odds += bias - (extent.is_at_edge ? odds_of_entering(suspect.clutter) : 0) -
            odds_of_grain(looks.height, extent.area, noise[2]);
    const global uchar *centre =
        corner + (CENTRE + extent.middle.y) * pitch + CENTRE + extent.middle.x;
    if (odds > 0 && seen == 2 &&
        is_in_flight(centre, pitch, place->frame_bytes,
                     LEAST(middle, place->size - 1 - middle) + MARGIN, place->ratio, extent.length,
                     looks, sign))
        return -INFINITY;
    if (odds > 0 && !seen)
        odds -= odds_of_print(
            count_strokes(centre, pitch, middle, place->size, extent.length, looks, sign));
    return odds;
}

KERNEL(WIDE ? 1 : 32, 1)
judge_seeds(INPUT(seeds), INPUT(count), INPUT(noise), INPUT(pyramid), int3 starts, int frame_bytes,
            INPUT(field), int3 field_starts, int field_bytes, INPUT(found), int may_have_neighbours,
            INPUT(green), INPUT(blue), INPUT(red), int2 shift, int depth, int is_rgb, int is_gray,
            int2 radii, float bias, SHARED(mask))
{
    const Colours colours = {
        {PLANE(green), PLANE(blue), PLANE(red)}, shift, depth, is_rgb, is_gray};
    const int pitch = pyramid_shape.y;
    const int3 found =
        may_have_neighbours ? vload3(0, (const global int *)PLANE(found).start) : (int3)0;
    const int neighbours = found.x, ratio = found.y * found.z > 0 ? 2 : -1;
    // Neighbouring work-items take seeds far apart, so that few seeds still spread over the device.
    const int first = get_local_id(0) * get_num_groups(0) + get_group_id(0);
    for (int i = first; i < *(const global int *)PLANE(count).start; i += get_global_size(0)) {
        const int seed = ((const global int *)PLANE(seeds).start)[i], byte = seed % frame_bytes;
        const int level = (byte >= starts.y) + (byte >= starts.z);
        const int offset = byte - OF_LEVEL(starts, level);
        const int2 size = (pyramid_shape.zw + (1 << level) - 1) >> level;
        const int4 blocks =
            (int4)(OF_LEVEL(field_starts, level), field_shape.y, DIVIDE_UP(size, MOTION_BLOCK));
        const Place place = {level,
                             (int2)(offset % pitch, offset / pitch),
                             size,
                             pyramid_memory + byte - CENTRE * pitch - CENTRE,
                             pitch,
                             frame_bytes,
                             make_plane((global uchar *)field_memory, blocks),
                             field_bytes,
                             ratio};
        Shape shape;
        if (judge(&shape, &place, seed >= frame_bytes, neighbours, &colours,
                  (const global float *)PLANE(noise).start, radii, bias) > 0)
            mark(PLANE(mask), &shape, place.at - CENTRE, level);
    }
}
