#include "support.h"

#include <stdio.h>

typedef struct Median {
    int depth, radius_x, radius_y;
    float percentile;
} Median;

// Finds the value bit by bit: the greatest that at most `rank` pixels lie below.
static void reference(const PlaneView *view, const void *settings, double *expected)
{
    const Median *median = settings;
    const int columns = 2 * median->radius_x + 1;
    const int count = columns * (2 * median->radius_y + 1);
    const int rank = (int)((float)(count - 1) * median->percentile);
    int *window = test_malloc((size_t)count * sizeof *window);
    for (int pixel = 0; pixel < view->width * view->height; pixel++) {
        for (int i = 0; i < count; i++)
            window[i] = view_at(view, pixel % view->width + i % columns - median->radius_x,
                                pixel / view->width + i / columns - median->radius_y);
        int value = 0;
        for (int bit = 1 << (median->depth - 1); bit; bit >>= 1) {
            int below = 0;
            for (int i = 0; i < count; i++)
                below += window[i] < (value | bit);
            value |= below <= rank ? bit : 0;
        }
        expected[pixel] = value;
    }
    test_free(window);
}

static void check(const Median *median, int count, int most_width, int most_height)
{
    for (int round = 0; round < rounds(count); round++) {
        const int planes = random_planes();
        char chain[128];
        snprintf(chain, sizeof chain, "median=%d:%d:%d:%.9g", median->radius_x, planes,
                 median->radius_y, median->percentile);
        AVFrame *frame = random_planar_frame(median->depth, most_width, most_height);
        FOR_EACH_DEVICE (device)
            check_filter(device, chain, frame, planes, reference, median, 0);
        av_frame_free(&frame);
    }
}

static void small_windows_are_exact(void **state)
{
    (void)state;
    seed_random(1);
    static const Median cases[] = {
        {8, 1, 1, 0.5F},  {10, 1, 1, 0.5F}, {16, 1, 1, 0.5F}, {8, 2, 2, 0.5F},
        {12, 2, 2, 0.5F}, {16, 2, 2, 0.5F}, {8, 5, 1, 0.3F},  {9, 1, 3, 1},
    };
    for (int i = 0; i < COUNT(cases); i++)
        check(&cases[i], 16, 330, 80);
}

static void large_windows_are_exact(void **state)
{
    (void)state;
    seed_random(2);
    // The widths at which a GPU shares columns among more work-items.
    static const int radii[][2] = {{6, 7}, {1, 9}, {15, 3}, {16, 8}, {23, 1}, {2, 30}};
    static const int depths[] = {16, 8, 10};
    for (int round = 0; round < rounds(36); round++) {
        const int *radius = radii[round / 3 % COUNT(radii)];
        const Median median = {depths[round % 3], radius[0], radius[1],
                               round % 4 ? (float)random_between(0, 10) / 10 : 0.5F};
        check(&median, 1, 90, 40);
    }
}

// Several strips, bands, patches and batches of them.
static void large_frames_have_no_seams(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(4);
    static const int shapes[][3] = {{AV_PIX_FMT_GRAY8, 1100, 40},
                                    {AV_PIX_FMT_GRAY10, 2200, 9},
                                    {AV_PIX_FMT_GRAY16, 2200, 9},
                                    {AV_PIX_FMT_GRAY16, 200, 270},
                                    {AV_PIX_FMT_GRAY10, 200, 270}};
    for (int i = 0; i < COUNT(shapes); i++) {
        AVFrame *frame = random_frame(shapes[i][0], shapes[i][1], shapes[i][2], PATTERN_NOISE);
        FOR_EACH_DEVICE (device)
            check_filter(device, "median=17:15:2", frame, 15, reference,
                         &(Median){depth_of(frame), 17, 2, 0.5F}, 0);
        av_frame_free(&frame);
    }
}

static void the_largest_window_is_exact(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(3);
    check(&(Median){8, 127, 127, 0.5F}, 4, 12, 9);
    check(&(Median){16, 127, 127, 1}, 2, 12, 9);
}

int run_median_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_windows_are_exact),
        cmocka_unit_test(large_windows_are_exact),
        cmocka_unit_test(large_frames_have_no_seams),
        cmocka_unit_test(the_largest_window_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
