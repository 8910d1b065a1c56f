// equalize, clahe and autolevels on single frames, against plain references; and over time.
#include "support.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_BINS = 4096,
    MAX_TILES = 9
};

typedef struct Counts {
    int bins, bin_codes, black, white;
    double all, in[MAX_BINS];
} Counts;

typedef struct ToneCase ToneCase;
struct ToneCase {
    // The new code for the first code of each bin, and for one past the last.
    void (*curve)(const ToneCase *test, Counts *counts, double *knots);
    int tiles;
    double knobs[3];
    bool is_linear;
};

static bool is_rgb(const AVFrame *frame)
{
    return av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB;
}

static int brightness_at(const AVFrame *frame, int x, int y)
{
    const int first = sample_at(frame, 0, x, y);
    return is_rgb(frame) ? FFMAX3(first, sample_at(frame, 1, x, y), sample_at(frame, 2, x, y))
                         : first;
}

static int reflected(int position, int size)
{
    while (size > 1 && (position < 0 || position >= size))
        position = position < 0 ? -position : 2 * (size - 1) - position;
    return size > 1 ? position : 0;
}

static void count_tile(Counts *counts, const AVFrame *frame, int channels, int left, int top,
                       int width, int height)
{
    const int codes = 1 << depth_of(frame);
    const bool full = is_rgb(frame) || frame->color_range == AVCOL_RANGE_JPEG;
    *counts =
        (Counts){FFMIN(codes, MAX_BINS), FFMAX(codes / MAX_BINS, 1), full ? 0 : codes / 16,
                 full ? codes - 1 : 235 * (codes / 256), .all = (double)width * height * channels};
    for (int i = 0; i < width * height * channels; i++) {
        const int x = reflected(left + i % width, frame->width);
        const int y = reflected(top + i / width % height, frame->height);
        const int code =
            channels > 1 ? sample_at(frame, i / width / height, x, y) : brightness_at(frame, x, y);
        counts->in[av_clip(code, counts->black, counts->white) / counts->bin_codes]++;
    }
}

static int bin_of_rank(const Counts *counts, double rank)
{
    int bin = 0;
    while (rank >= counts->in[bin])
        rank -= counts->in[bin++];
    return bin;
}

static void equalize(const ToneCase *test, Counts *counts, double *knots)
{
    (void)test;
    const double darkest = counts->in[bin_of_rank(counts, 0)];
    double sum = 0;
    for (int knot = 0; knot <= counts->bins; knot++) {
        sum += knot < counts->bins ? counts->in[knot] : 0;
        knots[knot] = darkest == counts->all
                          ? knot * counts->bin_codes
                          : counts->black + (counts->white - counts->black) * (sum - darkest) /
                                                (counts->all - darkest);
    }
}

static void clahe(const ToneCase *test, Counts *counts, double *knots)
{
    const int level_bins = counts->bins / 256;
    const int first = counts->black / counts->bin_codes;
    const int last = counts->white / counts->bin_codes;
    const int levels = (last - first) / level_bins + 1;
    const double limit =
        test->knobs[0] > 0 ? fmax(1, floor(test->knobs[0] * counts->all / levels)) : counts->all;
    double in_level[256] = {0};
    int cut = 0;
    for (int bin = first; bin <= last; bin++)
        in_level[(bin - first) / level_bins] += counts->in[bin];
    for (int level = 0; level < levels; level++)
        cut += (int)fmax(0, in_level[level] - limit);
    int added[256] = {0};
    for (int i = 0, left_over = cut % levels; i < left_over; i++)
        added[(ptrdiff_t)i * (levels / left_over)] = 1;
    double sum = 0;
    for (int bin = 0; bin <= counts->bins; bin++) {
        if (bin >= first && bin <= last) {
            const int level = (bin - first) / level_bins;
            const int spread = cut / levels + added[level];
            // In single precision, so that halves round as they do on the device.
            const float scale = (float)level_bins * fminf(1, (float)limit / (float)in_level[level]);
            sum += floorf(fmaf((float)counts->in[bin], scale, 0.5F)) + (float)spread;
        }
        knots[bin] = sum;
    }
    for (int knot = 0; knot <= counts->bins; knot++)
        knots[knot] = counts->black + (counts->white - counts->black) * knots[knot] / sum;
}

static void autolevels(const ToneCase *test, Counts *counts, double *knots)
{
    const double range = counts->white - counts->black;
    const double brighter = floor((100 - test->knobs[1]) / 100 * counts->all);
    double from =
        bin_of_rank(counts, floor(test->knobs[0] / 100 * counts->all)) * counts->bin_codes;
    double to = fmin((bin_of_rank(counts, counts->all - 1 - brighter) + 1) * counts->bin_codes - 1,
                     counts->white);
    const double missing = range / test->knobs[2] - (to - from);
    if (missing > 0) {
        const double share = missing / (range - (to - from));
        from -= share * (from - counts->black);
        to += share * (counts->white - to);
    }
    for (int knot = 0; knot <= counts->bins; knot++)
        knots[knot] = counts->black + range * (knot * counts->bin_codes - from) / (to - from);
}

static double curves[MAX_TILES][MAX_TILES][MAX_BINS + 1];

static double curve_at(const Counts *counts, const double *knots, int code)
{
    const double share =
        (double)(code % counts->bin_codes + (code == UINT16_MAX)) / counts->bin_codes;
    knots += code / counts->bin_codes;
    return (1 - share) * av_clipd(knots[0], counts->black, counts->white) +
           share * av_clipd(knots[1], counts->black, counts->white);
}

static void reference(const PlaneView *view, const void *settings, double *expected)
{
    const ToneCase *test = settings;
    const AVFrame *frame = view->frame;
    const int tiles = test->tiles;
    const int extra = frame->width % tiles || frame->height % tiles;
    const int width = frame->width / tiles + extra;
    const int height = frame->height / tiles + extra;
    static Counts counts;
    for (int i = 0; i < tiles * tiles; i++) {
        count_tile(&counts, frame, test->is_linear && is_rgb(frame) ? 3 : 1, i % tiles * width,
                   i / tiles * height, width, height);
        test->curve(test, &counts, curves[i / tiles][i % tiles]);
    }
    for (int i = 0; i < view->width * view->height; i++) {
        const int x = i % view->width;
        const int y = view->first_row + i / view->width * view->row_step;
        const double across = (double)x / width - 0.5;
        const double down = (double)y / height - 0.5;
        const int code =
            test->is_linear ? sample_at(frame, view->plane, x, y) : brightness_at(frame, x, y);
        double result = 0;
        for (int row = (int)floor(down); row <= floor(down) + 1; row++)
            for (int column = (int)floor(across); column <= floor(across) + 1; column++)
                result +=
                    (1 - fabs(across - column)) * (1 - fabs(down - row)) *
                    curve_at(&counts,
                             curves[av_clip(row, 0, tiles - 1)][av_clip(column, 0, tiles - 1)],
                             code);
        expected[i] = code ? result * sample_at(frame, view->plane, x, y) / code : result;
    }
}

// Into the 8-bit levels from `low` on, with a `divisor`th of its contrast.
static void fade(AVFrame *frame, int low, int divisor)
{
    for (int plane = 0; plane < (is_rgb(frame) ? 3 : 1); plane++)
        for (int y = 0; y < frame->height; y++)
            for (int x = 0; x < frame->width; x++)
                set_sample(frame, plane, x, y,
                           (low << (depth_of(frame) - 8)) +
                               sample_at(frame, plane, x, y) / divisor);
}

static void check(const ToneCase *test, const char *chain, int round)
{
    static const int depths[] = {8, 10, 8, 16};
    AVFrame *frame =
        random_planar_frame(is_simulated() ? 8 + 8 * (round % 2) : depths[round % 4], 300, 90);
    frame->color_range = random_between(0, 1) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (random_between(0, 1))
        fade(frame, random_between(0, 120), random_between(2, 8));
    // Curves are stored rounded. Blending them rounds again, and so does scaling RGB.
    const double tolerance =
        0.52 * (1 + (test->tiles > 1 || depth_of(frame) > 12) + is_rgb(frame)) +
        (depth_of(frame) > 12) * 0.1;
    FOR_EACH_DEVICE (device)
        check_filter(device, chain, frame, is_rgb(frame) ? 7 : 1, reference, test, tolerance);
    av_frame_free(&frame);
}

static void equalize_follows_its_reference(void **state)
{
    (void)state;
    seed_random(1);
    for (int round = 0; round < rounds(40); round++)
        check(&(ToneCase){equalize, .tiles = 1}, "equalize", round);
}

static void clahe_follows_its_reference(void **state)
{
    (void)state;
    seed_random(2);
    for (int round = 0; round < rounds(40); round++) {
        const ToneCase test = {clahe,
                               random_between(1, is_simulated() ? 3 : MAX_TILES),
                               {random_between(0, 12) / 2.0},
                               false};
        char chain[64];
        snprintf(chain, sizeof chain, "clahe=%g:%d", test.knobs[0], test.tiles);
        check(&test, chain, round);
    }
}

static void autolevels_follows_its_reference(void **state)
{
    (void)state;
    seed_random(3);
    for (int round = 0; round < rounds(40); round++) {
        // Sixty-fourths, so that single and double precision pick the same pixel.
        const ToneCase test = {autolevels,
                               1,
                               {random_between(0, 4) * 100 / 64.0,
                                random_between(60, 64) * 100 / 64.0, random_between(1, 6)},
                               true};
        char chain[64];
        snprintf(chain, sizeof chain, "autolevels=%g:%g:%g:roi=full", test.knobs[0], test.knobs[1],
                 test.knobs[2]);
        check(&test, chain, round);
    }
}

// Large enough for the CPU's table of pairs, with flat stretches among the noise.
static void a_large_frame_is_counted_right(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(4);
    AVFrame *frame =
        random_frame(AV_PIX_FMT_GRAY8, 2051,
                     140 * (int)FFMIN(test_device(0)->info.compute_units, 16), PATTERN_NOISE);
    frame->color_range = AVCOL_RANGE_JPEG;
    for (int y = 0; y < frame->height; y++)
        memset(frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + y % 1000, y % 7, 200);
    FOR_EACH_DEVICE (device)
        check_filter(device, "equalize", frame, 1, reference, &(ToneCase){equalize, .tiles = 1},
                     0.52);
    av_frame_free(&frame);
}

static int darkest_inside(const AVFrame *frame, int margin, int sign)
{
    int least = INT_MAX;
    for (int y = margin; y < frame->height - margin; y++)
        for (int x = margin; x < frame->width - margin; x++)
            least = FFMIN(least, sign * sample_at(frame, 0, x, y));
    return sign * least;
}

static void autolevels_leaves_out_borders(void **state)
{
    (void)state;
    seed_random(5);
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 120, 80, PATTERN_NOISE);
    fade(frame, 70, 2);
    for (int y = 0; y < 80; y++)
        for (int x = 0; x < 120; x++)
            if (x < 12 || x >= 112 || y < 8 || y >= 70)
                set_sample(frame, 0, x, y,
                           x > 2 && x < 9 && y % 20 < 6 ? 255 : random_between(0, 5));
    static const struct {
        const char *chain;
        int darkest, brightest;
    } cases[] = {{"autolevels", 0, 255},
                 {"autolevels=roi=60x40+30+20", 0, 255},
                 {"autolevels=roi=full", 70, 197}};
    FOR_EACH_DEVICE (device) {
        for (int i = 0; i < COUNT(cases); i++) {
            AVFrame *result = filter_frame(device, cases[i].chain, frame);
            assert_int_equal(darkest_inside(result, 12, 1), cases[i].darkest);
            assert_int_equal(darkest_inside(result, 12, -1), cases[i].brightest);
            av_frame_free(&result);
        }
    }
    av_frame_free(&frame);
}

// The swing of a pixel that never changes, while a bright thing comes and goes elsewhere.
static int swing_of(AVFrame *const results[], int count)
{
    int swing = 0;
    for (int i = 1; i < count; i++)
        swing = FFMAX(swing,
                      abs(sample_at(results[i], 0, 39, 19) - sample_at(results[i - 1], 0, 39, 19)));
    return swing;
}

static void curves_do_not_flicker_and_start_anew_at_a_cut(void **state)
{
    (void)state;
    enum {
        FRAMES = 6
    };
    AVFrame *frames[FRAMES + 1];
    for (int i = 0; i <= FRAMES; i++) {
        seed_random(6);
        frames[i] = random_frame(AV_PIX_FMT_GRAY8, 40, 20, PATTERN_NOISE);
        fade(frames[i], i < FRAMES ? 60 : 130, 3);
        set_sample(frames[i], 0, 39, 19, 130);
        for (int pixel = 0; pixel < 80 * (i % 2); pixel++)
            set_sample(frames[i], 0, pixel % 40, 9 + pixel / 40, 200);
    }
    static const char *const chains[][2] = {{"equalize", "equalize=0"},
                                            {"autolevels", "autolevels=smooth=0"},
                                            {"clahe=0:1", "clahe=0:1:0"}};
    FOR_EACH_DEVICE (device) {
        for (int c = 0; c < COUNT(chains); c++) {
            AVFrame *results[2][FRAMES + 1];
            for (int sudden = 0; sudden < 2; sudden++) {
                BurnishEngine *engine = open_engine(device, chains[c][sudden], 3);
                assert_int_equal(
                    run_engine(engine, frames, FRAMES + 1, results[sudden], FRAMES + 1),
                    FRAMES + 1);
                burnish_engine_close(&engine);
            }
            assert_in_range(swing_of(results[1], FRAMES), 16, 255);
            assert_true(swing_of(results[0], FRAMES) * 6 < swing_of(results[1], FRAMES));
            assert_frames_equal(results[0][FRAMES], results[1][FRAMES]);
            free_frames(results[0], FRAMES + 1);
            free_frames(results[1], FRAMES + 1);
        }
    }
    free_frames(frames, FRAMES + 1);
}

static void curves_keep_up_with_a_fade(void **state)
{
    (void)state;
    enum {
        FRAMES = 14
    };
    AVFrame *frames[FRAMES];
    AVFrame *results[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        seed_random(7);
        frames[i] = random_frame(AV_PIX_FMT_GRAY8, 40, 20, PATTERN_NOISE);
        fade(frames[i], 60 + 2 * i, 8);
    }
    FOR_EACH_DEVICE (device) {
        BurnishEngine *engine = open_engine(device, "equalize", 3);
        assert_int_equal(run_engine(engine, frames, FRAMES, results, FRAMES), FRAMES);
        burnish_engine_close(&engine);
        for (int i = 0; i < 40 * 20; i++)
            assert_true(abs(sample_at(results[FRAMES - 1], 0, i % 40, i / 40) -
                            sample_at(results[0], 0, i % 40, i / 40)) < 0.15 * 255);
        free_frames(results, FRAMES);
    }
    free_frames(frames, FRAMES);
}

// Small tiles, and a sky that is clipped to white: the first code of its bin.
static void depth_does_not_change_the_look(void **state)
{
    (void)state;
    seed_random(8);
    AVFrame *shallow = random_frame(AV_PIX_FMT_YUV444P, 64, 48, PATTERN_NOISE);
    AVFrame *deep = random_frame(AV_PIX_FMT_YUV444P16, 64, 48, PATTERN_FLAT);
    fade(shallow, 90, 8);
    for (int i = 0; i < 64 * 48; i++) {
        if (i < 64 * 20)
            set_sample(shallow, 0, i % 64, i / 64, 235);
        set_sample(deep, 0, i % 64, i / 64, 256 * sample_at(shallow, 0, i % 64, i / 64));
    }
    static const char *const chains[] = {"equalize", "clahe=2:2", "autolevels=roi=full"};
    FOR_EACH_DEVICE (device) {
        for (int c = 0; c < COUNT(chains); c++) {
            AVFrame *results[] = {filter_frame(device, chains[c], shallow),
                                  filter_frame(device, chains[c], deep)};
            for (int i = 0; i < 64 * 48; i++)
                assert_true(abs(256 * sample_at(results[0], 0, i % 64, i / 64) -
                                sample_at(results[1], 0, i % 64, i / 64)) < 3 * 256);
            free_frames(results, 2);
        }
    }
    av_frame_free(&shallow);
    av_frame_free(&deep);
}

static void a_pale_sky_is_no_border_and_a_dark_scene_hides_none(void **state)
{
    (void)state;
    seed_random(9);
    AVFrame *frames[2];
    for (int i = 0; i < 2; i++)
        frames[i] = random_frame(AV_PIX_FMT_GRAY8, 60, 40, PATTERN_FLAT);
    for (int y = 0; y < 40; y++) {
        for (int x = 0; x < 60; x++) {
            const bool is_bar = FFMIN(x, 59 - x) < 8;
            set_sample(frames[0], 0, x, y,
                       y < 14 ? random_between(240, 252) : random_between(60, 160));
            set_sample(frames[1], 0, x, y, is_bar ? 0 : x == 30 ? 200 : random_between(9, 16));
        }
    }
    FOR_EACH_DEVICE (device) {
        AVFrame *results[] = {filter_frame(device, "autolevels", frames[0]),
                              filter_frame(device, "autolevels=roi=full", frames[0]),
                              filter_frame(device, "autolevels", frames[1])};
        assert_frames_equal(results[0], results[1]);
        assert_int_equal(darkest_inside(results[2], 8, 1), 0);
        free_frames(results, COUNT(results));
    }
    free_frames(frames, 2);
}

static void a_roi_moved_out_of_the_frame_ends_no_job(void **state)
{
    (void)state;
    seed_random(10);
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 30, 20, PATTERN_NOISE);
    AVFrame *results[2];
    fade(frame, 60, 2);
    BurnishEngine *engine = open_engine(test_device(0), "autolevels=roi=full", 1);
    assert_int_equal(burnish_engine_send(engine, frame), 0);
    assert_int_equal(burnish_engine_set(engine, 0, "roi", "9x9+500+0"), 0);
    assert_int_equal(run_engine(engine, &frame, 1, results, 2), 2);
    assert_frames_equal(results[0], results[1]);
    burnish_engine_close(&engine);
    free_frames(results, 2);
    av_frame_free(&frame);
}

int run_tone_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equalize_follows_its_reference),
        cmocka_unit_test(clahe_follows_its_reference),
        cmocka_unit_test(autolevels_follows_its_reference),
        cmocka_unit_test(a_large_frame_is_counted_right),
        cmocka_unit_test(autolevels_leaves_out_borders),
        cmocka_unit_test(curves_keep_up_with_a_fade),
        cmocka_unit_test(depth_does_not_change_the_look),
        cmocka_unit_test(a_pale_sky_is_no_border_and_a_dark_scene_hides_none),
        cmocka_unit_test(a_roi_moved_out_of_the_frame_ends_no_job),
        cmocka_unit_test(curves_do_not_flicker_and_start_anew_at_a_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
