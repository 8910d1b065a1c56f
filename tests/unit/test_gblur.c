#include "support.h"

#include <math.h>
#include <stdio.h>

typedef struct Blur {
    int depth;
    double sigma_x, sigma_y;
} Blur;

// In place, on `count` values `step` apart. All weight beyond an end goes to the end's pixel.
static void blur_line(double *line, int count, ptrdiff_t step, const double *weights,
                      const double *tails, int radius)
{
    double *blurred = test_calloc((size_t)count, sizeof *blurred);
    for (int i = 0; i < count; i++) {
        for (int j = FFMAX(0, i - radius); j <= FFMIN(count - 1, i + radius); j++)
            blurred[i] += weights[abs(i - j)] * line[j * step];
        blurred[i] += tails[FFMIN(i, radius)] * line[0] +
                      tails[FFMIN(count - 1 - i, radius)] * line[(count - 1) * step];
    }
    for (int i = 0; i < count; i++)
        line[i * step] = blurred[i];
    test_free(blurred);
}

static void blur_lines(double *pixels, int lines, ptrdiff_t line_step, int count, ptrdiff_t step,
                       double sigma)
{
    const int radius = (int)ceil(6 * sigma);
    double *weights = test_calloc((size_t)radius + 1, sizeof *weights);
    double *tails = test_calloc((size_t)radius + 1, sizeof *tails); // the weights further out
    double sum = weights[0] = 1;
    for (int i = 1; i <= radius; i++)
        sum += 2 * (weights[i] = exp(-0.5 * i * i / (sigma * sigma)));
    for (int i = radius; i >= 0; i--) {
        weights[i] /= sum;
        tails[i] = i < radius ? tails[i + 1] + weights[i + 1] : 0;
    }
    for (int line = 0; line < lines; line++)
        blur_line(pixels + line * line_step, count, step, weights, tails, radius);
    test_free(weights);
    test_free(tails);
}

static void reference(const PlaneView *view, const void *settings, double *expected)
{
    const Blur *blur = settings;
    for (int i = 0; i < view->width * view->height; i++)
        expected[i] = view_at(view, i % view->width, i / view->width);
    blur_lines(expected, view->height, view->width, view->width, 1, blur->sigma_x);
    blur_lines(expected, view->width, 1, view->height, view->width, blur->sigma_y / view->row_step);
}

static void check_frame(const Blur *blur, AVFrame *frame, int planes, double tolerance)
{
    char chain[128];
    snprintf(chain, sizeof chain, "gblur=%g:1:%d:%g", blur->sigma_x, planes, blur->sigma_y);
    FOR_EACH_DEVICE (device)
        check_filter(device, chain, frame, planes, reference, blur, tolerance);
    av_frame_free(&frame);
}

static void check(const Blur *blur, int count, int most_width, int most_height)
{
    // One level up to 10 bits, and 1/1024 of full scale above; the reference is not rounded.
    const double tolerance = 1 << FFMAX(0, blur->depth - 10);
    for (int round = 0; round < rounds(count); round++) {
        const int planes = random_planes();
        check_frame(blur, random_planar_frame(blur->depth, most_width, most_height), planes,
                    tolerance);
    }
}

static void small_sigmas_are_within_a_level(void **state)
{
    (void)state;
    seed_random(1);
    static const Blur cases[] = {
        {8, 0.5, 0.5}, {8, 1, 1}, {8, 3, 3}, {10, 1, 1}, {16, 1, 1}, {8, 0, 0}, {12, 4, 0.3},
    };
    for (int i = 0; i < COUNT(cases); i++)
        check(&cases[i], 12, 1100, 70);
}

static void large_sigmas_are_within_a_level(void **state)
{
    (void)state;
    seed_random(2);
    static const int depths[] = {8, 10, 16};
    static const double sigmas[] = {12, 17.5, 30, 75, 200, 1024};
    static const double others[] = {0, 0.2, 0.5, 1, 2.5, 6, 40};
    for (int round = 0; round < rounds(54); round++) {
        const double sigma = sigmas[round / 3 % COUNT(sigmas)];
        Blur blur = {depths[round % 3], sigma, sigma};
        if (round >= 18)
            *(round % 2 ? &blur.sigma_x : &blur.sigma_y) = others[round % COUNT(others)];
        check(&blur, 1, 300, 200);
    }
}

static void long_lines_do_not_drift(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(3);
    check_frame(&(Blur){10, 200, 200}, random_frame(AV_PIX_FMT_GRAY10, 9000, 3, PATTERN_BLOCKS), 15,
                1);
    check_frame(&(Blur){10, 1024, 1024}, random_frame(AV_PIX_FMT_GRAY10, 2, 9000, PATTERN_BLOCKS),
                15, 1);
}

static void flat_frames_stay_as_they_are(void **state)
{
    (void)state;
    seed_random(4);
    static const double sigmas[] = {1, 30, 1024};
    for (int round = 0; round < rounds(24); round++) {
        const enum AVPixelFormat format = round % 2 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_GRAY16;
        const Blur blur = {0, sigmas[round % 3], sigmas[round % 3]};
        check_frame(&blur, random_frame(format, 70, 40, PATTERN_FLAT), 15, 1e-6);
    }
}

int run_gblur_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_sigmas_are_within_a_level),
        cmocka_unit_test(large_sigmas_are_within_a_level),
        cmocka_unit_test(long_lines_do_not_drift),
        cmocka_unit_test(flat_frames_stay_as_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
