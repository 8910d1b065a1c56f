// convolution, sobel and unsharp.
#include "support.h"

#include <libavutil/bprint.h>
#include <math.h>
#include <stdio.h>

static double weigh(const PlaneView *view, int pixel, const double *weights, int width, int height)
{
    double sum = 0;
    for (int i = 0; i < width * height; i++)
        sum += weights[i] * view_at(view, pixel % view->width + i % width - width / 2,
                                    pixel / view->width + i / width - height / 2);
    return sum;
}

static double within_range(const PlaneView *view, double value)
{
    return av_clipd(value, 0, (1 << depth_of(view->frame)) - 1);
}

static double float_tolerance(int depth)
{
    return 1 << FFMAX(0, depth - 10);
}

typedef struct Convolution {
    int depth, width, height;
    int largest; // of the whole weights; 0 for decimals
    bool separable;
    double weights[31 * 31];
    float rdiv, bias;
} Convolution;

static void convolve(const PlaneView *view, const void *settings, double *expected)
{
    const Convolution *c = settings;
    for (int i = 0; i < view->width * view->height; i++) {
        const double sum = weigh(view, i, c->weights, c->width, c->height);
        const volatile float scaled = (float)sum * c->rdiv; // rounded before the bias is added
        expected[i] = within_range(view, c->largest ? floorf(scaled + c->bias + 0.5F)
                                                    : sum * c->rdiv + c->bias);
    }
}

static void draw_weights(Convolution *c)
{
    const int largest = c->largest ? c->largest : 1000;
    double size = 0;
    for (int i = 0; i < c->width * c->height; i++) {
        const bool is_product = c->separable && i % c->width && i >= c->width;
        const double drawn = random_between(-largest / 2, largest) / (c->largest ? 1.0 : 1024.0);
        c->weights[i] =
            is_product ? c->weights[i % c->width] * c->weights[i - i % c->width] : drawn;
        c->weights[0] = c->separable ? 1 : c->weights[0];
        size += fabs(c->weights[i]);
    }
    c->rdiv = (float)(2 / size);
}

static void check_convolution(Convolution *c)
{
    static const char *const modes[] = {"square", "row", "column"};
    draw_weights(c);
    for (int round = 0; round < rounds(8); round++) {
        const int plane = round % 2;
        c->bias = (float)random_between(-20, 60) / 4;
        AVBPrint chain;
        av_bprint_init(&chain, 0, AV_BPRINT_SIZE_UNLIMITED);
        av_bprintf(&chain, "convolution=%drdiv=%.9g:%dbias=%g:%dmode=%s:%dm=", plane, c->rdiv,
                   plane, c->bias, plane, modes[c->height == 1 ? 1 : 2 * (c->width == 1)], plane);
        for (int i = 0; i < c->width * c->height; i++)
            av_bprintf(&chain, "%.17g%c", c->weights[i], (i + 1) % c->width ? ' ' : '|');
        AVFrame *frame = random_planar_frame(c->depth, c->width * c->height > 49 ? 140 : 600, 40);
        FOR_EACH_DEVICE (device)
            check_filter(device, chain.str, frame, 1 << plane, convolve, c,
                         c->largest ? 0 : float_tolerance(c->depth));
        av_frame_free(&frame);
        av_bprint_finalize(&chain, NULL);
    }
}

static void whole_weights_are_exact(void **state)
{
    (void)state;
    seed_random(1);
    static const int cases[][5] = {
        // depth, width, height, largest weight, separable
        {8, 3, 3, 9, 0},  {8, 5, 5, 127, 0},  {10, 7, 7, 100, 0}, {8, 15, 15, 9, 0},
        {16, 3, 3, 9, 0}, {16, 5, 5, 900, 0}, {8, 7, 7, 9, 1},    {16, 5, 5, 30, 1},
        {8, 49, 1, 9, 0}, {12, 1, 3, 9, 0},
    };
    for (int i = 0; i < COUNT(cases); i++)
        check_convolution(&(Convolution){cases[i][0], cases[i][1], cases[i][2], cases[i][3],
                                         .separable = cases[i][4]});
}

static void decimals_are_within_a_level(void **state)
{
    (void)state;
    seed_random(2);
    check_convolution(&(Convolution){10, 5, 5, .separable = false});
    check_convolution(&(Convolution){8, 31, 31, .separable = false});
    check_convolution(&(Convolution){8, 7, 7, .separable = true});
}

static void sobel(const PlaneView *view, const void *settings, double *expected)
{
    static const double across[] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
    static const double down[] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};
    const double *knobs = settings;
    for (int i = 0; i < view->width * view->height; i++)
        expected[i] = within_range(
            view,
            hypot(weigh(view, i, across, 3, 3), weigh(view, i, down, 3, 3)) * knobs[0] + knobs[1]);
}

static void sobel_rounds_to_nearest(void **state)
{
    (void)state;
    seed_random(3);
    for (int round = 0; round < rounds(24); round++) {
        const double knobs[] = {random_between(0, 16) / 16.0, random_between(-20, 20)};
        const int planes = random_planes();
        char chain[64];
        snprintf(chain, sizeof chain, "sobel=%d:%g:%g", planes, knobs[0], knobs[1]);
        AVFrame *frame = random_planar_frame(round % 2 ? 8 : 16, 330, 50);
        FOR_EACH_DEVICE (device)
            check_filter(device, chain, frame, planes, sobel, knobs, 0.55);
        av_frame_free(&frame);
    }
}

typedef struct Unsharp {
    int depth, width, height;
    double amounts[4];
} Unsharp;

static double binomial_share(int size, int index)
{
    return ldexp(round(tgamma(size) / tgamma(index + 1) / tgamma(size - index)), 1 - size);
}

static void unsharp(const PlaneView *view, const void *settings, double *expected)
{
    const Unsharp *u = settings;
    const bool is_rgb = av_pix_fmt_desc_get(view->frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
    const double amount = u->amounts[is_rgb && view->plane < 3 ? 0 : view->plane];
    double weights[23 * 23] = {0};
    for (int i = 0; i < u->width * u->height; i++)
        weights[i] =
            binomial_share(u->width, i % u->width) * binomial_share(u->height, i / u->width);
    for (int i = 0; i < view->width * view->height; i++) {
        const double pixel = view_at(view, i % view->width, i / view->width);
        const double blurred = floor(weigh(view, i, weights, u->width, u->height) + 0.5);
        expected[i] = within_range(view, pixel + (pixel - blurred) * amount);
    }
}

static void unsharp_rounds_its_blur_as_ffmpeg_does(void **state)
{
    (void)state;
    seed_random(4);
    static const int cases[][3] = {{8, 5, 5}, {16, 5, 5}, {8, 13, 13}, {10, 3, 9}};
    for (int round = 0; round < rounds(32); round++) {
        const int *sizes = cases[round % COUNT(cases)];
        const double luma = random_between(-16, 40) / 8.0;
        const double chroma = random_between(-2, 2) / 2.0;
        const Unsharp u = {sizes[0], sizes[1], sizes[2], {luma, chroma, chroma, round % 3}};
        char chain[128];
        snprintf(chain, sizeof chain, "unsharp=%d:%d:%g:%d:%d:%g:ax=%d:ay=%d:alpha_amount=%g",
                 u.width, u.height, luma, u.width, u.height, chroma, u.width, u.height,
                 u.amounts[3]);
        AVFrame *frame = random_planar_frame(u.depth, 600, 30);
        FOR_EACH_DEVICE (device)
            check_filter(device, chain, frame, 15, unsharp, &u, 0.5);
        av_frame_free(&frame);
    }
}

int run_weighted_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_weights_are_exact),
        cmocka_unit_test(decimals_are_within_a_level),
        cmocka_unit_test(sobel_rounds_to_nearest),
        cmocka_unit_test(unsharp_rounds_its_blur_as_ffmpeg_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
