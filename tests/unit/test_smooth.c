// bilateral and nlmeans.
#include "support.h"

#include <math.h>
#include <stdio.h>

static bool is_rgb(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
}

// Each traversal takes one depth, since every pairing is a long compile.
static int depth_for(const Device *device)
{
    return device == test_device(0) ? 8 : 16;
}

static double tolerance_at(int depth)
{
    return depth == 8 ? 0.55 : 1 << FFMAX(0, depth - 10);
}

// Full-scale noise is all edges to these filters. This leaves a share of it, around two levels.
static void soften(AVFrame *frame, int divisor)
{
    const int step = 100 << (depth_of(frame) - 8);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++)
        for (int y = 0; y < plane_height(frame, plane); y++)
            for (int x = 0; x < plane_width(frame, plane); x++) {
                const int value =
                    sample_at(frame, plane, x, y) / divisor + (x + 2 * y) / 47 % 2 * step;
                set_sample(frame, plane, x, y, value);
            }
}

static AVFrame *frame_to_smooth(int depth, int most_width, int most_height)
{
    AVFrame *frame = random_planar_frame(depth, most_width, most_height);
    if (random_between(0, 3))
        soften(frame, 2 << random_between(1, 5));
    return frame;
}

typedef struct Bilateral {
    double sigma_s, sigma_r;
} Bilateral;

// In place, on `count` values `step` apart, with the links that `guide` gives.
static void recurse_line(double *line, const double *guide, int count, ptrdiff_t step,
                         Bilateral sigmas)
{
    const double keep = exp(-sqrt(2) / sigmas.sigma_s);
    double *both = test_calloc((size_t)count, sizeof *both);
    for (int way = 1; way >= -1; way -= 2) {
        int i = way > 0 ? 0 : count - 1;
        double state = line[i * step];
        both[i] += state;
        for (i += way; i >= 0 && i < count; i += way) {
            const double jump = fabs(guide[i * step] - guide[(i - way) * step]);
            state = (1 - keep) * line[i * step] +
                    keep * (jump > 0 ? exp(-jump / sigmas.sigma_r) : 1) * state;
            both[i] += state;
        }
    }
    for (int i = 0; i < count; i++)
        line[i * step] = both[i];
    test_free(both);
}

static void recurse(const PlaneView *view, double *values, const double *guide, Bilateral sigmas)
{
    sigmas.sigma_r *= (1 << depth_of(view->frame)) - 1;
    for (ptrdiff_t y = 0; y < view->height; y++)
        recurse_line(values + y * view->width, guide + y * view->width, view->width, 1, sigmas);
    sigmas.sigma_s /= view->row_step;
    for (int x = 0; x < view->width; x++)
        recurse_line(values + x, guide + x, view->height, view->width, sigmas);
}

static void bilateral_reference(const PlaneView *view, const void *settings, double *expected)
{
    const int count = view->width * view->height;
    double *guide = test_calloc((size_t)count, sizeof *guide);
    double *weights = test_calloc((size_t)count, sizeof *weights);
    for (int i = 0; i < count; i++) {
        expected[i] = guide[i] = view_at(view, i % view->width, i / view->width);
        weights[i] = 1;
    }
    recurse(view, expected, guide, *(const Bilateral *)settings);
    recurse(view, weights, guide, *(const Bilateral *)settings);
    for (int i = 0; i < count; i++)
        expected[i] /= weights[i];
    test_free(guide);
    test_free(weights);
}

static void check_bilateral(Device *device, Bilateral sigmas, int planes, AVFrame *frame)
{
    char chain[64];
    snprintf(chain, sizeof chain, "bilateral=%g:%g:%d", sigmas.sigma_s, sigmas.sigma_r, planes);
    if (is_rgb(frame) && (planes & 7) == 1)
        planes |= 7;
    check_filter(device, chain, frame, planes, bilateral_reference, &sigmas,
                 tolerance_at(depth_of(frame)));
    av_frame_free(&frame);
}

static void bilateral_matches_the_recursion(void **state)
{
    (void)state;
    seed_random(1);
    static const double spatial[] = {3, 0.7, 12, 512, 0, 60, 0.1};
    static const double range[] = {0.1, 1, 0.02, 0.4, 0};
    FOR_EACH_DEVICE (device)
        for (int round = 0; round < (is_simulated() ? 3 : 70); round++) {
            const Bilateral sigmas = {spatial[round % COUNT(spatial)], range[round % COUNT(range)]};
            const int planes = round % 3 ? random_planes() : 1;
            check_bilateral(device, sigmas, planes, frame_to_smooth(depth_for(device), 200, 150));
        }
}

static void bilateral_carries_along_long_lines(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(2);
    FOR_EACH_DEVICE (device) {
        const enum AVPixelFormat format =
            depth_for(device) > 8 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8;
        check_bilateral(device, (Bilateral){512, 1}, 1,
                        random_frame(format, 9000, 3, PATTERN_BLOCKS));
        check_bilateral(device, (Bilateral){512, 1}, 1,
                        random_frame(format, 2, 9000, PATTERN_BLOCKS));
    }
}

typedef struct Means {
    int depth, strength, patch, chroma_patch, window, chroma_window;
} Means;

static double patch_distance(const PlaneView *view, int x, int y, int other_x, int other_y,
                             int radius, double limit)
{
    const double level = 1 << (depth_of(view->frame) - 8);
    double sum = 0;
    for (int i = -radius; i <= radius && sum < limit; i++)
        for (int j = -radius; j <= radius; j++) {
            const double difference =
                (view_at(view, x + j, y + i) - view_at(view, other_x + j, other_y + i)) / level;
            sum += difference * difference;
        }
    return sum;
}

static void means_reference(const PlaneView *view, const void *settings, double *expected)
{
    const Means *means = settings;
    const bool is_chroma = view->plane && !is_rgb(view->frame);
    const int radius = (is_chroma && means->chroma_patch ? means->chroma_patch : means->patch) / 2;
    const int reach =
        (is_chroma && means->chroma_window ? means->chroma_window : means->window) / 2;
    const double scale = pow(10 * means->strength, 2);
    const double limit = floor(log(255) * scale);
    for (int i = 0; i < view->width * view->height; i++) {
        const int x = i % view->width;
        const int y = i / view->width;
        double sum = 0;
        double total = 0;
        for (int v = FFMAX(0, y - reach); v <= FFMIN(view->height - 1, y + reach); v++)
            for (int u = FFMAX(0, x - reach); u <= FFMIN(view->width - 1, x + reach); u++) {
                const double distance = patch_distance(view, x, y, u, v, radius, limit);
                const double weight = distance < limit ? exp(-distance / scale) : 0;
                sum += weight * view_at(view, u, v);
                total += weight;
            }
        expected[i] = sum / total;
    }
}

static void check_means(const Means *means, AVFrame *frame)
{
    char chain[64];
    snprintf(chain, sizeof chain, "nlmeans=%d:%d:%d:%d:%d", means->strength, means->patch,
             means->chroma_patch, means->window, means->chroma_window);
    FOR_EACH_DEVICE (device)
        check_filter(device, chain, frame, 7, means_reference, means, tolerance_at(means->depth));
    av_frame_free(&frame);
}

static void nlmeans_matches_the_weighted_mean(void **state)
{
    (void)state;
    seed_random(3);
    for (int round = 0; round < (is_simulated() ? 1 : 16); round++) {
        const Means means = {8, random_between(1, 30), 6 + round % 2, 0, 3, round % 5};
        check_means(&means, frame_to_smooth(8, 260, 35));
    }
}

static void nlmeans_takes_windows_larger_than_the_frame(void **state)
{
    (void)state;
    seed_random(4);
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 13, 9, PATTERN_NOISE);
    soften(frame, 8);
    check_means(&(Means){8, 8, 7, 0, is_simulated() ? 3 : 99, 0}, frame);
}

static void nlmeans_has_its_own_patch_for_chroma(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(6);
    AVFrame *frame = random_frame(AV_PIX_FMT_YUV420P, 40, 20, PATTERN_NOISE);
    soften(frame, 8);
    check_filter(test_device(0), "nlmeans=3:7:1:3", frame, 7, means_reference,
                 &(Means){8, 3, 7, 1, 3, 0}, tolerance_at(8));
    av_frame_free(&frame);
}

static void nlmeans_takes_large_patches_and_deep_pixels(void **state)
{
    (void)state;
    seed_random(5);
    static const enum AVPixelFormat formats[] = {AV_PIX_FMT_YUV420P16, AV_PIX_FMT_GBRP16};
    for (int i = 0; i < (is_simulated() ? 1 : COUNT(formats)); i++) {
        AVFrame *frame = random_frame(formats[i], is_simulated() ? 9 : 150, is_simulated() ? 5 : 20,
                                      PATTERN_NOISE);
        soften(frame, 16);
        check_means(&(Means){16, 30, 19, 0, 3, 1}, frame);
    }
}

int run_smooth_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bilateral_matches_the_recursion),
        cmocka_unit_test(bilateral_carries_along_long_lines),
        cmocka_unit_test(nlmeans_matches_the_weighted_mean),
        cmocka_unit_test(nlmeans_takes_windows_larger_than_the_frame),
        cmocka_unit_test(nlmeans_has_its_own_patch_for_chroma),
        cmocka_unit_test(nlmeans_takes_large_patches_and_deep_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
