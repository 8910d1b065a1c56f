#include "support.h"

#include "histogram/borders.h"
#include "noise/noise.h"

#include <math.h>

static float estimate[NOISE_BANDS];

static void keep_estimate(const void *context, const void *data)
{
    (void)context;
    memcpy(estimate, data, sizeof estimate);
}

static void run_estimate(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Plane *input = frames->input->planes;
    const cl_int2 range = frame_code_range(frames->input->frame);
    const Plane borders = find_borders(pass, input, range);
    const Plane noise = estimate_noise(pass, input, &borders, range);
    pass_read_back(pass, &noise, keep_estimate, "", 1);
    pass_copy_plane(pass, input, frames->output->planes);
}

static void measure(Device *device, AVFrame *frame)
{
    static const Filter probe = {.name = "probe", .run = run_estimate};
    AVFrame *result = NULL;
    run_probe(device, &probe, &frame, 1, &result);
    av_frame_free(&result);
}

// The level at a point, of 0 to 1 each way, given the noise there.
typedef double Scene(double x, double y, double noise);

static double shaded(double x, double y, double noise)
{
    return 100 + 40 * x + 17 * y + noise;
}

static double mostly_texture(double x, double y, double noise)
{
    return shaded(x, y, noise) + (x > 0.3) * 40 * sin(900 * x * y) * cos(500 * x);
}

static double burnt_out(double x, double y, double noise)
{
    return fmin(120 + 250 * x * y + noise, 255);
}

static double framed(double x, double y, double noise)
{
    return x < 0.2 || y > 0.85 ? 3 + noise / 8 : shaded(x, y, noise);
}

static double captioned(double x, double y, double noise)
{
    return fabs(y - 0.6) < 0.12 ? 70 : shaded(x, y, noise);
}

static double drawn(double x, double y, double noise)
{
    (void)noise;
    return 50 + 30 * ((int)(9 * x) % 3 + (int)(7 * y + x) % 2);
}

// Softness is the share of the last pixel's noise that the next one keeps.
static AVFrame *render(Scene *scene, int depth, double sigma, double softness)
{
    AVFrame *frame =
        random_frame(depth > 8 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_GRAY8, is_simulated() ? 67 : 403,
                     is_simulated() ? 41 : 301, PATTERN_FLAT);
    frame->color_range = AVCOL_RANGE_JPEG;
    double above[403] = {0};
    for (int y = 0; y < frame->height; y++) {
        uint8_t *row = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        double before = 0;
        for (int x = 0; x < frame->width; x++) {
            before = softness * before + sigma * random_normal();
            above[x] = softness * above[x] + before;
            const double level =
                scene((double)x / frame->width, (double)y / frame->height, above[x]);
            if (depth > 8)
                ((uint16_t *)row)[x] = av_clip_uint16((int)lrint(257 * level));
            else
                row[x] = av_clip_uint8((int)lrint(level));
        }
    }
    return frame;
}

static void check_white(Scene *scene, int depth, double sigma)
{
    AVFrame *frame = render(scene, depth, sigma, 0);
    const double expected = hypot(sigma * (depth > 8 ? 257 : 1), sqrt(1 / 12.0));
    // Rounding alone turns a slope into steps, which are not white.
    const int bands = sigma > 0 ? NOISE_BANDS : NOISE_FINE + 1;
    FOR_EACH_DEVICE (device) {
        measure(device, frame);
        for (int band = 0; band < bands && !is_simulated(); band++)
            if (!(fabs(estimate[band] / expected - 1) < (band == NOISE_COARSE ? 0.12 : 0.06)))
                fail_msg("band %d: %g, not %g", band, estimate[band], expected);
    }
    av_frame_free(&frame);
}

static void white_noise_is_measured_in_every_band(void **state)
{
    (void)state;
    seed_random(1);
    static const double sigmas[] = {25, 0, 0.5, 2, 8};
    for (int i = 0; i < rounds(COUNT(sigmas)); i++)
        check_white(shaded, 8, sigmas[i]);
    check_white(shaded, 16, 3);
}

static void the_picture_does_not_count(void **state)
{
    (void)state;
    seed_random(2);
    static Scene *const scenes[] = {framed, mostly_texture, burnt_out, captioned};
    for (int i = 0; i < rounds(COUNT(scenes)); i++)
        check_white(scenes[i], 8, 5);
    check_white(drawn, 8, 0);
}

static void soft_grain_shows_in_the_coarser_bands(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(3);
    AVFrame *frame = render(shaded, 8, 3, 0.6);
    // From the covariance of that recursion.
    static const double expected[NOISE_BANDS] = {2.03, 4.14, 7.54};
    FOR_EACH_DEVICE (device) {
        measure(device, frame);
        for (int band = 0; band < NOISE_BANDS; band++)
            assert_float_equal((estimate[band] / expected[band]), 1, 0.12);
    }
    av_frame_free(&frame);
}

static void any_size_gives_a_finite_estimate(void **state)
{
    (void)state;
    seed_random(4);
    for (int round = 0; round < rounds(18); round++) {
        AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, random_side(40), random_side(40),
                                      (Pattern)(round % PATTERN_COUNT));
        FOR_EACH_DEVICE (device) {
            measure(device, frame);
            for (int band = 0; band < NOISE_BANDS; band++)
                assert_true(estimate[band] > 0.28 && estimate[band] < 256);
        }
        av_frame_free(&frame);
    }
}

int run_noise_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_noise_is_measured_in_every_band),
        cmocka_unit_test(the_picture_does_not_count),
        cmocka_unit_test(soft_grain_shows_in_the_coarser_bands),
        cmocka_unit_test(any_size_gives_a_finite_estimate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
