#include "footage.h"

#include "ffmpeg_compat.h"

#include <math.h>

enum {
    MOST_SIDE = 140,
    MOST_NODES = MOST_SIDE / 4 + 1,
    FRAMES = 8,
};

// One plane of one field, in a scene at rest. Levels are in units of the noise.
typedef struct Recursion {
    double state[MOST_SIDE][MOST_SIDE];
    double errors[MOST_NODES][MOST_NODES], activities[MOST_NODES][MOST_NODES];
} Recursion;

typedef struct Block8 {
    double at[8][8];
} Block8;

static Block8 transform(const Block8 *block, bool is_inverse)
{
    static double basis[8][8];
    for (int i = 0; i < 64 && basis[7][7] == 0; i++) {
        const int frequency = i / 8;
        basis[frequency][i % 8] =
            cos((2 * (i % 8) + 1) * frequency * M_PI / 16) / (frequency ? 2 : sqrt(8));
    }
    Block8 result = {0};
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++)
            result.at[i / 8][i % 8] +=
                block->at[j / 8][j % 8] * (is_inverse ? basis[j / 8][i / 8] * basis[j % 8][i % 8]
                                                      : basis[i / 8][j / 8] * basis[i % 8][j % 8]);
    return result;
}

// Turns the frame's coefficients into the state's, and gives the variance of each.
static Block8 update(Block8 *own, const Block8 *change, double *error, double *activity,
                     double drift)
{
    double all = 0;
    double low = 0;
    for (int i = 0; i < 64; i++) {
        all += pow(change->at[i / 8][i % 8], 2) / 64;
        low += pow(change->at[i / 8][i % 8], 2) / 10 * (i / 8 + i % 8 < 4);
    }
    const double before = *error;
    *activity += (fmin(low / (1 + before) - 1, 7) - *activity) / 4;
    const double coarse = fmax(low - 2.6 * (1 + before), 0) + 1.8 * fmax(*activity - 0.1, 0);
    Block8 errors;
    *error = 0;
    for (int i = 0; i < 64; i++) {
        const int sum = i / 8 + i % 8;
        const double doubt = drift + before + 1.8 * fmax(all - 1.25 * (1 + before), 0) +
                             coarse / (1 + 0.2 * sum * sum);
        own->at[i / 8][i % 8] -= change->at[i / 8][i % 8] / (1 + doubt);
        errors.at[i / 8][i % 8] = (doubt * doubt + before) / pow(1 + doubt, 2);
        *error += errors.at[i / 8][i % 8] / 64;
    }
    return errors;
}

static double power_at(const Block8 *block, int v, int u)
{
    return u || v ? pow(block->at[v > 7 ? 6 : abs(v)][u > 7 ? 6 : abs(u)], 2) : 0;
}

static Block8 shrink(const Block8 *state, const Block8 *errors, double *weight)
{
    double busy = 0;
    for (int i = 0; i < 64; i++)
        busy += 0.03 * fmin(power_at(state, i / 8, i % 8), 20 * errors->at[i / 8][i % 8]) *
                (i / 8 + i % 8 > 1);
    Block8 shown;
    double kept = 3.6;
    for (int i = 0; i < 64; i++) {
        const int v = i / 8;
        const int u = i % 8;
        const double around = power_at(state, v - 1, u) + power_at(state, v + 1, u) +
                              power_at(state, v, u - 1) + power_at(state, v, u + 1);
        const double power =
            power_at(state, v, u) + 0.3 * fmin(around, 87 * errors->at[v][u]) + busy + 1e-4;
        const double share =
            i ? 1 / (1 + pow((11.3 + 0.48 * (u + v)) * errors->at[v][u] / power, 3)) : 1;
        shown.at[v][u] = share * state->at[v][u];
        kept += share * share * errors->at[v][u];
    }
    *weight = 1 / kept;
    return shown;
}

typedef struct Sums {
    Recursion next;
    double shown[MOST_SIDE][MOST_SIDE], weights[MOST_SIDE][MOST_SIDE];
} Sums;

// `last` is NULL on the first frame.
static void add_block(Sums *sums, const PlaneView *view, double sigma, const Recursion *last,
                      int column, int row)
{
    static const double window[8] = {0.18, 0.39, 0.61, 0.82, 0.82, 0.61, 0.39, 0.18};
    Block8 own;
    Block8 change = {0};
    for (int i = 0; i < 64; i++) {
        const int x = mirror(4 * column - 4 + i % 8, view->width);
        const int y = mirror(4 * row - 4 + i / 8, view->height);
        own.at[i / 8][i % 8] = view_at(view, x, y) / sigma;
        if (last)
            change.at[i / 8][i % 8] = own.at[i / 8][i % 8] - last->state[y][x];
    }
    own = transform(&own, false);
    change = transform(&change, false);
    const int old_row = FFMIN(row, (view->height - 1) / 4);
    const int old_column = FFMIN(column, (view->width - 1) / 4);
    double *error = &sums->next.errors[row][column];
    double *activity = &sums->next.activities[row][column];
    *error = last ? last->errors[old_row][old_column] : 1;
    *activity = last ? last->activities[old_row][old_column] : 1;
    const Block8 errors = update(&own, &change, error, activity, last ? 0.016 : 1e4);
    double weight = 0;
    const Block8 shrunk = shrink(&own, &errors, &weight);
    const Block8 shown = transform(&shrunk, true);
    const Block8 state = transform(&own, true);
    for (int i = 0; i < 64; i++) {
        const int x = 4 * column - 4 + i % 8;
        const int y = 4 * row - 4 + i / 8;
        if (x < 0 || y < 0 || x >= view->width || y >= view->height)
            continue;
        const double share = window[i / 8] * window[i % 8];
        sums->next.state[y][x] += share * state.at[i / 8][i % 8];
        sums->shown[y][x] += share * weight * shown.at[i / 8][i % 8];
        sums->weights[y][x] += share * weight;
    }
}

static void check_plane(PlaneView view, double sigma, AVFrame *const inputs[],
                        AVFrame *const results[], int count)
{
    static Recursion last;
    static Sums sums;
    const int white = (1 << depth_of(inputs[0])) - 1;
    for (int i = 0; i < count; i++) {
        memset(&sums, 0, sizeof sums);
        view.frame = inputs[i];
        for (int row = 0; row <= divide_up(view.height, 4); row++)
            for (int column = 0; column <= divide_up(view.width, 4); column++)
                add_block(&sums, &view, sigma, i ? &last : NULL, column, row);
        last = sums.next;
        view.frame = results[i];
        for (int y = 0; y < view.height; y++)
            for (int x = 0; x < view.width; x++)
                assert_float_equal(
                    view_at(&view, x, y),
                    av_clipd(sigma * sums.shown[y][x] / sums.weights[y][x], 0, white),
                    (float)fmax(1, white / 1024.0));
    }
}

static void check_against_reference(Device *device, AVFrame *inputs[], int count)
{
    AVFrame *results[FRAMES];
    const int sigma = random_between(2, 6);
    char chain[32];
    snprintf(chain, sizeof chain, "denoise=%d", sigma);
    filter_frames(device, chain, inputs, count, results);
    const AVFrame *first = inputs[0];
    const int fields = frame_field_order(first) == AV_FIELD_TT && first->height > 1 ? 2 : 1;
    for (int plane = 0; plane < av_pix_fmt_count_planes(first->format); plane++) {
        if (plane == 3)
            assert_true(plane_error(results[0], first, plane) == 0);
        for (int field = 0; field < fields && plane < 3; field++) {
            const PlaneView view = {NULL,
                                    plane,
                                    field,
                                    fields,
                                    plane_width(first, plane),
                                    (plane_height(first, plane) + fields - 1 - field) / fields};
            if (view.height)
                check_plane(view, sigma << (depth_of(first) - 8), inputs, results, count);
        }
    }
    free_frames(inputs, count);
    free_frames(results, count);
}

static void stills_match_a_reference(void **state)
{
    (void)state;
    seed_random(1);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(5); round++) {
            AVFrame *frame = random_planar_frame(round % 2 && device == test_device(0) ? 16 : 8,
                                                 MOST_SIDE - 1, is_simulated() ? 4 : 20);
            check_against_reference(device, &frame, 1);
        }
    }
}

static void a_scene_at_rest_matches_a_reference(void **state)
{
    (void)state;
    seed_random(2);
    FOR_EACH_DEVICE (device) {
        const Take take = {AV_PIX_FMT_GRAY8, is_simulated() ? 19 : 127, is_simulated() ? 9 : 101,
                           .contrast = 60, .noise = 4};
        AVFrame *frames[3];
        const int count = is_simulated() ? 2 : 3;
        for (int i = 0; i < count; i++)
            frames[i] = film(&take);
        check_against_reference(device, frames, count);
    }
}

// A letter is a frame of film, and its case its scene. Gives each result's error in one plane, as
// a part of the noise's variance.
static void measure(Device *device, const char *chain, Take take, const char *clip, int plane,
                    double errors[])
{
    const int count = (int)strlen(clip);
    AVFrame *noisy[FRAMES] = {0};
    AVFrame *clean[FRAMES];
    AVFrame *results[FRAMES];
    seed_random(3);
    for (int i = 0; i < count; i++) {
        take.scene = clip[i] >= 'a';
        take.x = 2.6 * (clip[i] % 32);
        take.y = -1.0 * (clip[i] % 32);
        noisy[i] = i && clip[i] == clip[i - 1] ? av_frame_clone(noisy[i - 1]) : film(&take);
        Take quiet = take;
        quiet.noise = 0;
        clean[i] = film(&quiet);
    }
    filter_frames(device, chain, noisy, count, results);
    for (int i = 0; i < count; i++)
        errors[i] = plane_error(results[i], clean[i], plane) / fmax(take.noise * take.noise, 1);
    free_frames(noisy, count);
    free_frames(clean, count);
    free_frames(results, count);
}

static void measured_noise_goes_as_the_camera_pans(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    double errors[FRAMES];
    FOR_EACH_DEVICE (device) {
        for (int noise = 4; noise < 20; noise *= 4) {
            const Take take = {AV_PIX_FMT_YUV420P, 171, 96, .contrast = 30, .noise = noise};
            measure(device, "denoise", take, "ABCDEFGH", noise > 4, errors);
            assert_true(errors[0] < 0.5 && errors[FRAMES - 1] < 0.8 * errors[0]);
        }
        measure(device, "denoise", (Take){AV_PIX_FMT_GBRP, 131, 90, .contrast = 15}, "ABC", 0,
                errors);
        assert_true(errors[2] < 0.5);
    }
}

static void cuts_are_forgotten_and_repeats_count_once(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    const Take take = {AV_PIX_FMT_GRAY8, 171, 96, .contrast = 45, .noise = 6};
    double with_past[FRAMES];
    double alone[FRAMES];
    measure(test_device(0), "denoise", take, "ABBBCd", 0, with_past);
    measure(test_device(0), "denoise=temporal=0", take, "ABBBCd", 0, alone);
    assert_true(with_past[1] < alone[1]);
    assert_float_equal(with_past[3], with_past[1], (float)with_past[1] / 50);
    assert_true(with_past[5] == alone[5]);
}

// Gravel: detail at every scale, stronger in some places than in others.
static int gravel_at(int x, int y)
{
    return 128 + (int)((25 + 20 * sin(x / 9.0) * sin(y / 7.0)) *
                       (sin(x * x * 0.37 + y * 2.9) + sin(y * y * 0.23 + x * 1.3)));
}

// Small print on paper that the scanner has clipped to white.
static int print_at(int x, int y)
{
    return y % 24 < 9 && gravel_at(x, y) < 120 ? 20 : (int)fmin(255 + 4 * random_normal(), 255);
}

static void texture_and_print_are_not_noise(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(4);
    for (int round = 0; round < 3; round++) {
        AVFrame *frame = film(&(Take){AV_PIX_FMT_GRAY8, 320, 240, .contrast = 0});
        frame->color_range = AVCOL_RANGE_JPEG;
        for (int y = 0; y < frame->height; y++)
            for (int x = 0; x < frame->width; x++)
                set_sample(frame, 0, x, y, round == 1 ? print_at(x, y) : gravel_at(x, y));
        AVFrame *result =
            filter_frame(test_device(0), round == 2 ? "denoise=1e-30" : "denoise", frame);
        assert_true(plane_error(result, frame, 0) < 10);
        av_frame_free(&frame);
        av_frame_free(&result);
    }
}

static void noise_that_varies_across_the_picture_goes(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(5);
    const Take take = {AV_PIX_FMT_GRAY8, 240, 160, .contrast = 2};
    AVFrame *clean = film(&take);
    AVFrame *frames[4];
    AVFrame *results[4];
    for (int i = 0; i < COUNT(frames); i++) {
        frames[i] = film(&take);
        for (int y = 0; y < take.height; y++)
            for (int x = 0; x < take.width; x++)
                set_sample(frames[i], 0, x, y,
                           sample_at(clean, 0, x, y) +
                               (int)lrint((2 + x / 24.0) * random_normal()));
    }
    filter_frames(test_device(0), "denoise", frames, COUNT(frames), results);
    assert_true(plane_error(results[3], clean, 0) < 0.3 * plane_error(frames[3], clean, 0));
    av_frame_free(&clean);
    free_frames(frames, COUNT(frames));
    free_frames(results, COUNT(frames));
}

static void planes_left_out_stay(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    double errors[2];
    for (int plane = 0; plane < 3; plane++) {
        measure(test_device(0), "denoise=planes=2",
                (Take){AV_PIX_FMT_YUV444P, 90, 70, .contrast = 9, .noise = 9}, "AB", plane, errors);
        assert_true(plane == 1 ? errors[1] < 0.3 : errors[1] > 0.9);
    }
}

int run_denoise_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stills_match_a_reference),
        cmocka_unit_test(a_scene_at_rest_matches_a_reference),
        cmocka_unit_test(measured_noise_goes_as_the_camera_pans),
        cmocka_unit_test(cuts_are_forgotten_and_repeats_count_once),
        cmocka_unit_test(texture_and_print_are_not_noise),
        cmocka_unit_test(noise_that_varies_across_the_picture_goes),
        cmocka_unit_test(planes_left_out_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
