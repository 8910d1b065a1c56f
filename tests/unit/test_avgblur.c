#include "support.h"

#include <math.h>
#include <stdio.h>

typedef struct Box {
    int depth, radius_x, radius_y;
} Box;

static void reference(const PlaneView *view, const void *settings, double *expected)
{
    const Box *box = settings;
    const double area = (2.0 * box->radius_x + 1) * (2 * box->radius_y + 1);
    double *columns = test_malloc((size_t)view->width * sizeof *columns);
    for (int y = 0; y < view->height; y++) {
        for (int x = 0; x < view->width; x++) {
            columns[x] = 0;
            for (int i = -box->radius_y; i <= box->radius_y; i++)
                columns[x] += view_at(view, x, y + i);
        }
        for (int x = 0; x < view->width; x++) {
            double sum = 0;
            for (int i = -box->radius_x; i <= box->radius_x; i++)
                sum += columns[av_clip(x + i, 0, view->width - 1)];
            *expected++ = round(sum / area);
        }
    }
    test_free(columns);
}

static void check_frame(const Box *box, AVFrame *frame)
{
    const int planes = random_planes();
    char chain[64];
    snprintf(chain, sizeof chain, "avgblur=%d:%d:%d", box->radius_x, planes, box->radius_y);
    FOR_EACH_DEVICE (device)
        check_filter(device, chain, frame, planes, reference, box, 0);
    av_frame_free(&frame);
}

static void small_windows_are_exact(void **state)
{
    (void)state;
    seed_random(1);
    static const Box boxes[] = {{8, 2, 2}, {8, 5, 5}, {9, 2, 5}, {16, 7, 7}};
    for (int round = 0; round < rounds(48); round++) {
        const Box *box = &boxes[round % COUNT(boxes)];
        check_frame(box, random_planar_frame(box->depth, 1100, 70));
    }
}

static void large_windows_are_exact(void **state)
{
    (void)state;
    seed_random(2);
    static const int depths[] = {8, 10, 16};
    for (int round = 0; round < rounds(48); round++) {
        const int most = round % 4 ? 60 : 1024;
        const Box box = {depths[round % 3], random_between(11, most), random_between(1, most)};
        check_frame(&box, random_planar_frame(box.depth, 200, 70));
    }
}

// Rows longer than a work-group's stretch, and sums past 32 bits.
static void the_largest_sums_are_exact(void **state)
{
    (void)state;
    seed_random(3);
    const int rows = is_simulated() ? 1 : 5;
    check_frame(&(Box){8, 31, 12}, random_frame(AV_PIX_FMT_GRAY8, 8200, rows, PATTERN_NOISE));
    check_frame(&(Box){16, 1024, 1024},
                random_frame(AV_PIX_FMT_GRAY16, 2100, rows, PATTERN_BLOCKS));
}

int run_avgblur_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_windows_are_exact),
        cmocka_unit_test(large_windows_are_exact),
        cmocka_unit_test(the_largest_sums_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
