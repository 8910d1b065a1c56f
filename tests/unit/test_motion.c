#include "footage.h"

#include "motion/motion.h"
#include "motion/neighbours.h"
#include "motion/scene.h"

#include <math.h>

enum {
    MOST_BYTES = 1 << 20,
    MOST_FRAMES = 16,
};

// What a probe has read back for its last frame, and where the parts lie in it.
static uint8_t bytes[MOST_BYTES];
static Pyramid pyramid;
static Plane vectors;

static void keep_bytes(const void *context, const void *data)
{
    memcpy(bytes, data, *(const size_t *)context);
}

static void read_buffer(Pass *pass, Plane plane, int size)
{
    assert_in_range(size, 1, MOST_BYTES);
    plane.shape = (PlaneShape){0, size, 1, 1};
    pass_read_back(pass, &plane, keep_bytes, &(size_t){(size_t)size}, sizeof(size_t));
}

static void probe(Device *device, const Filter *filter, AVFrame *frames[], int count)
{
    AVFrame *results[MOST_FRAMES];
    run_probe(device, filter, frames, count, results);
    free_frames(results, count);
}

static void run_pyramid(Pass *pass, const void *options, FilterFrames *frames)
{
    const View view = picture_view(frames->input, 0, 1);
    pyramid = pyramid_make(pass, &view, 1, 0, 3);
    read_buffer(pass, pyramid.levels[0], pyramid.frame_bytes);
    filter_each_plane(pass, options, frames, 0, NULL);
}

static int level_at(int level, int x, int y)
{
    const PlaneShape *shape = &pyramid.levels[level].shape;
    return bytes[shape->offset + y * shape->pitch + x];
}

static int expected_level(const AVFrame *frame, int level, int x, int y)
{
    x = mirror(x, AV_CEIL_RSHIFT(frame->width, level));
    y = mirror(y, AV_CEIL_RSHIFT(frame->height, level));
    int sum = level ? 2 : 0;
    const bool is_rgb = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
    for (int i = 0; i < 4; i++)
        sum += level ? level_at(level - 1, 2 * x + i % 2, 2 * y + i / 2)
                     : sample_at(frame, is_rgb ? i % 3 : 0, x, y) >> FFMAX(depth_of(frame) - 10, 0);
    return sum >> (level ? 2 : FFMIN(depth_of(frame), 10) - 6);
}

static void the_pyramid_matches_a_reference(void **state)
{
    (void)state;
    static const Filter filter = {.name = "probe", .run = run_pyramid};
    seed_random(1);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(6); round++) {
            AVFrame *frame = random_planar_frame(round % 2 ? 16 : 8, is_simulated() ? 30 : 200, 40);
            probe(device, &filter, &frame, 1);
            for (int level = 0; level < 3; level++) {
                const PlaneShape *shape = &pyramid.levels[level].shape;
                for (int y = -PYRAMID_MARGIN; y < shape->height + PYRAMID_MARGIN; y++)
                    for (int x = -PYRAMID_MARGIN; x < shape->width + PYRAMID_MARGIN; x++)
                        assert_int_equal(level_at(level, x, y), expected_level(frame, level, x, y));
            }
            av_frame_free(&frame);
        }
    }
}

// With two frames before it, the search is guided by the older.
static void run_motion(Pass *pass, const void *options, FilterFrames *frames)
{
    if (frames->past[0]) {
        const Picture *guide = frames->past[1];
        const View views[] = {picture_view(frames->input, 0, 1),
                              picture_view(frames->past[0], 0, 1),
                              picture_view(guide ? guide : frames->input, 0, 1)};
        pyramid = pyramid_make(pass, views, guide ? 3 : 2, 0, motion_levels(views));
        vectors = guide ? guided_motion(pass, &pyramid) : block_motion(pass, &pyramid).levels[0];
        read_buffer(pass, vectors, vectors.shape.pitch * vectors.shape.height);
    }
    filter_each_plane(pass, options, frames, 0, NULL);
}

static void check_pans(Device *device)
{
    static const Filter filter = {.name = "probe", .past = 2, .run = run_motion};
    int blocks[2] = {0};
    int right[2] = {0};
    for (int i = 0; i < 16; i++) {
        const int round = i % 8;
        const int guides = i / 8;
        Take take = {AV_PIX_FMT_GRAY8, random_between(200, 300), random_between(120, 160),
                     .scene = round,   .contrast = 40,           .noise = round % 4};
        AVFrame *frames[3];
        for (int frame = 0; frame <= guides; frame++)
            frames[frame] = film(&take);
        take.x = random_between(-12, 12) * round / 5.3;
        take.y = random_between(-9, 9) * round / 5.3;
        frames[1 + guides] = film(&take);
        probe(device, &filter, frames, 2 + guides);
        const PlaneShape *field = &vectors.shape;
        const double unit = guides ? 64 : 8;
        for (int y = 3; y < field->height - 3; y++) {
            for (int x = 3; x < field->width - 3; x++) {
                int16_t vector[2];
                memcpy(vector, &bytes[y * field->pitch + 4 * x], sizeof vector);
                right[guides] += hypot(vector[0] / unit - take.x, vector[1] / unit - take.y) <= 0.5;
            }
        }
        blocks[guides] += (field->width - 6) * (field->height - 6);
        free_frames(frames, 2 + guides);
    }
    for (int guides = 0; guides < 2; guides++)
        assert_in_range(right[guides], blocks[guides] * 95 / 100, blocks[guides]);
}

static void motion_finds_a_pan_within_half_a_pixel(void **state)
{
    (void)state;
    if (is_simulated())
        skip(); // the filters' own tests take it there, on smaller frames
    FOR_EACH_DEVICE (device) {
        // The same pans on every device, since some scenes mislead the search on any of them.
        seed_random(2);
        check_pans(device);
        check_pans(device);
    }
}

static void run_link(Pass *pass, const void *options, FilterFrames *frames)
{
    if (frames->past[0]) {
        const Plane link = pass_scratch(pass, 2, 1, 32);
        compare_frames(pass, frames->past[0]->planes, frames->input->planes, &link);
        read_buffer(pass, link, 8);
    }
    filter_each_plane(pass, options, frames, 0, NULL);
}

static int largest_change(AVFrame *const frames[2])
{
    int largest = 0;
    for (int top = 0; top < frames[0]->height; top += 4) {
        for (int left = 0; left < frames[0]->width; left += 4) {
            int sum = 0;
            for (int y = top; y < top + 4; y++)
                for (int x = left; x < FFMIN(left + 4, frames[0]->width); x++)
                    sum += sample_at(frames[1], 0, x, y) - sample_at(frames[0], 0, x, y);
            largest = FFMAX(largest, abs(sum));
        }
    }
    return divide_up(largest, 16 << (depth_of(frames[0]) - 8));
}

static void links_give_the_largest_change_and_cuts(void **state)
{
    (void)state;
    static const Filter filter = {.name = "probe", .past = 1, .run = run_link};
    seed_random(3);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(6); round++) {
            const bool is_cut = round % 3 == 1;
            Take take = {AV_PIX_FMT_GRAY8, random_between(130, 260), random_between(70, 130),
                         .contrast = 50, .noise = round % 5};
            AVFrame *frames[2] = {film(&take)};
            take.scene += is_cut;
            take.x = 1.5 * (round % 5);
            frames[1] = film(&take);
            probe(device, &filter, frames, 2);
            assert_memory_equal(bytes, ((int[]){largest_change(frames), is_cut}), 8);
            free_frames(frames, 2);
        }
    }
}

static int chosen[MOST_FRAMES][3];

static void keep_choice(const void *context, const void *data)
{
    memcpy(chosen[*(const int64_t *)context], data, sizeof *chosen);
}

// The output is the first neighbour.
static void run_neighbours(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Plane links = link_frames(pass, frames);
    const Neighbours neighbours = find_neighbours(pass, frames, &links, 0);
    pass_read_back(pass, &neighbours.found, keep_choice, &frames->number, sizeof frames->number);
    pass_copy_plane(pass, neighbours.views[0].planes, frames->output->planes);
}

// A letter is a frame of film, and its case its scene. For each, the distances to its neighbours.
static void check_neighbours(Device *device, const char *clip, double noise,
                             const int expected[][2])
{
    static const Filter filter = {
        .name = "probe", .past = NEIGHBOUR_REACH, .future = NEIGHBOUR_REACH, .run = run_neighbours};
    const int count = (int)strlen(clip);
    AVFrame *frames[MOST_FRAMES] = {0};
    AVFrame *results[MOST_FRAMES];
    for (int i = 0; i < count; i++)
        frames[i] = film(&(Take){AV_PIX_FMT_GRAY8, 131, 70, .scene = clip[i] >= 'a', .contrast = 50,
                                 .x = 2 * (clip[i] % 32), .noise = noise});
    run_probe(device, &filter, frames, count, results);
    for (int i = 0; i < count; i++) {
        assert_int_equal(chosen[i][0], (expected[i][0] != 0) + (expected[i][1] != expected[i][0]));
        assert_memory_equal(&chosen[i][1], expected[i], sizeof *expected);
        assert_true(plane_error(results[i], frames[i + expected[i][0]], 0) == 0);
    }
    free_frames(frames, count);
    free_frames(results, count);
}

static void neighbours_are_the_nearest_different_frames_of_the_scene(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(4);
    FOR_EACH_DEVICE (device) {
        check_neighbours(device, "ABCaDE", 0,
                         (const int[][2]){{1, 2}, {-1, 1}, {-1, -2}, {0, 0}, {1, 1}, {-1, -1}});
        for (int noise = 0; noise < 2; noise++)
            check_neighbours(
                device, "AABBBCDD", noise,
                (const int[][2]){
                    {2, 5}, {1, 4}, {-1, 3}, {-2, 2}, {-3, 1}, {-1, 1}, {-1, -2}, {-2, -3}});
        check_neighbours(device, "AAA", 0, (const int[][2]){{1, 2}, {-1, 1}, {-1, -2}});
    }
}

int run_motion_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pyramid_matches_a_reference),
        cmocka_unit_test(motion_finds_a_pan_within_half_a_pixel),
        cmocka_unit_test(links_give_the_largest_change_and_cuts),
        cmocka_unit_test(neighbours_are_the_nearest_different_frames_of_the_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
