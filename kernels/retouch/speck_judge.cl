// Grows each seed into a shape, and marks those that are specks in the mask.

#define LEAST_COARSE_AREA 12 // smaller shapes are left to the finer level
#define LEAST_RING 12        // pixels
#define EDGE_ODDS 2.5f
#define LONE_NEIGHBOUR_ODDS 6
#define LEAST_NOVELTY 0.3f // of a shape's height; with less, a neighbour has it too

#define OF_LEVEL(values, level)                                                                    \
    (level < 2 ? level ? values.y : values.x : level == 2 ? values.z : values.w)

// A shape in the picture ends at half its height. News has no texture to get lost in, so there the
// shape may follow a speck's soft edge and a hair's faint ends.
INLINE int grow(Shape *shape, const global uchar *seed, int pitch, bool is_news)
{
    const Standing standing = stand_out(seed, pitch);
    const int low = first_of(standing.low), high = first_of(standing.high);
    const int sign = *seed > high ? 1 : -1, contrast = sign * (*seed - (low + high) / 2);
    const int floor = is_news ? CLAMP(3 + high - low, contrast / 5, contrast / 2) : contrast / 2;
    flood(shape, seed - CENTRE * pitch - CENTRE, pitch, *seed - sign * (contrast - floor), sign);
    return sign * contrast;
}

// `radii` has the largest speck's and the largest usual one's.
KERNEL(WIDE ? 1 : 32, 1)
judge_seeds(INPUT(seeds), INPUT(count), INPUT(noise), INPUT(pyramid), int4 starts, int frame_bytes,
            INPUT(field), int4 field_starts, int field_bytes, INPUT(found), int may_have_neighbours,
            INPUT(green), INPUT(blue), INPUT(red), int2 shift, int depth, int is_rgb, int is_gray,
            int2 radii, float bias, SHARED(mask))
{
    const Colours colours = {{PLANE(green), PLANE(blue), PLANE(red)}, shift, depth, is_rgb};
    const global float *noise = (const global float *)PLANE(noise).start;
    const int pitch = pyramid_shape.y;
    const int neighbours = may_have_neighbours ? *(const global int *)PLANE(found).start : 0;
    // Neighbouring work-items take seeds far apart, so that few seeds still spread over the device.
    const int first = get_local_id(0) * get_num_groups(0) + get_group_id(0);
    for (int i = first; i < *(const global int *)PLANE(count).start; i += get_global_size(0)) {
        const int seed = ((const global int *)PLANE(seeds).start)[i], place = seed % frame_bytes;
        const bool is_news = seed >= frame_bytes;
        const int level = (place >= starts.y) + (place >= starts.z) + (place >= starts.w);
        const int offset = place - OF_LEVEL(starts, level);
        const int2 at = (int2)(offset % pitch, offset / pitch);
        const int2 size = (pyramid_shape.zw + (1 << level) - 1) >> level;
        Shape shape;
        shape.frame_columns = lines_in_frame(at.x - CENTRE, size.x);
        shape.frame_rows = lines_in_frame(at.y - CENTRE, size.y);
        const int contrast = grow(&shape, pyramid_memory + seed, pitch, is_news);
        const int sign = contrast > 0 ? 1 : -1;
        const Extent extent = extent_of(&shape);
        const int whole_area = extent.area << 2 * level;
        if (whole_area > 4 * radii.x * radii.x + 4 || (level && extent.area < LEAST_COARSE_AREA) ||
            (extent.is_open && !is_news))
            continue;

        const global uchar *corner = pyramid_memory + place - CENTRE * pitch - CENTRE;
        const Looks looks = look_at(&shape, corner, pitch, sign);
        if (looks.ring < LEAST_RING)
            continue;
        Likeness likeness[2];
        bool persists = false;
        for (int other = 0; other < neighbours && !persists; other++) {
            const Plane field = make_plane((global uchar *)field_memory + other * field_bytes,
                                           (int4)(OF_LEVEL(field_starts, level), field_shape.y,
                                                  DIVIDE_UP(size, MOTION_BLOCK)));
            const int2 vector = CLAMP(block_vector(field, at.x >> 3, at.y >> 3), -MOST_OUTSIDE - at,
                                      size + MOST_OUTSIDE - at);
            likeness[other] = compare_frame(
                &shape, corner, corner + (other + 1) * frame_bytes + vector.y * pitch + vector.x,
                pitch, sign);
            likeness[other].alike =
                count_alike(corner + (other + 1) * frame_bytes + vector.y * pitch + vector.x, pitch,
                            looks, sign);
            persists = likeness[other].novelty < LEAST_NOVELTY * looks.height + 2;
        }
        if (persists)
            continue;
        if (neighbours == 1)
            likeness[1] = likeness[0];

        const Suspect suspect = {extent.area,
                                 sign * contrast,
                                 count_clutter(&shape, corner, pitch, looks, sign),
                                 whole_area / (2.4f * radii.y * radii.y),
                                 (float)extent.length / extent.breadth,
                                 looks,
                                 is_gray ? (Tint){0}
                                         : compare_tint(&colours, (at << level) + (1 << level) / 2,
                                                        ((extent.length + 1) / 2 << level) + 3),
                                 noise[1],
                                 noise[2]};
        const float alone = odds_in_still(&suspect, texture_around(&shape, corner, pitch));
        float odds = neighbours ? odds_in_video(&suspect, likeness[0], likeness[1], alone,
                                                count_alike(corner, pitch, looks, sign))
                                : alone;
        // Whatever enters the frame is news.
        if (neighbours && extent.is_at_edge)
            odds -= EDGE_ODDS;
        // With only one neighbour, the speck may as well be in that.
        if (neighbours == 1)
            odds = LEAST(odds, alone + LONE_NEIGHBOUR_ODDS);
        if (odds - odds_of_grain(&suspect) + bias > 0)
            mark(PLANE(mask), &shape, at - CENTRE, level);
    }
}
