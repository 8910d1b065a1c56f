// whitebalance, deshade and deflicker on painted scenes whose light is known.
#include "footage.h"

#include "ffmpeg_compat.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 160,
    HEIGHT = 96,
    MOST_FRAMES = 48,
    BAR = 9,
};

typedef enum Subject {
    PAGE,
    POSTER,  // with ink that fills whole cells of the survey
    PATCHES, // of all colours, a few of them gray
    GRAYS,
    RED_CARD,
} Subject;

typedef struct Shot {
    Subject subject;
    int seed, pan;
    int noise;          // levels either way
    double gains[3];    // less one, of red, green and blue
    double flickers[2]; // the same, of all three in each field
    double vignette;    // the share of light that the corners lose
    double tilt;        // the share of blue that the right edge loses
    double bars;        // above 0: the level of a border, plus one
    int walked;
    bool has_title;  // in white
    bool has_passer; // a dark figure at `walked`
    bool is_rgb, is_interlaced;
} Shot;

static double hashed(int a, int b, int c)
{
    uint32_t hash = (uint32_t)a * 73856093U ^ (uint32_t)b * 19349663U ^ (uint32_t)c * 83492791U;
    hash = (hash ^ hash >> 15) * 2246822519U;
    return ((hash ^ hash >> 13) * 3266489917U >> 16) / 65536.0;
}

static double surface_at(const Shot *shot, int x, int y, int channel)
{
    if (shot->has_passer && abs(x - shot->walked) < 12 && y > 30)
        return 0.1;
    x += shot->pan;
    if (shot->subject == RED_CARD)
        return channel ? 0.15 : 0.7;
    if (shot->subject == POSTER)
        return (x / 9 + y / 6) % 2 ? 0.15 : 0.8;
    if (shot->subject == PAGE)
        return x > 20 && y > 15 && y % 6 < 3 && hashed(x, y, shot->seed) < 0.5 ? 0.1 : 0.8;
    const int patch = x / 14 * 100 + y / 12;
    const bool is_gray = shot->subject == GRAYS || hashed(patch, 7, shot->seed) < 0.2;
    return is_gray ? 0.15 + 0.6 * hashed(patch, 3, shot->seed)
                   : 0.1 + 0.5 * hashed(patch, channel, shot->seed);
}

static void colour_at(const Shot *shot, int x, int y, double rgb[3])
{
    const double across = (x + 0.5) / WIDTH;
    const double radius = 2 * (pow(across - 0.5, 2) + pow((y + 0.5) / HEIGHT - 0.5, 2));
    const double light =
        (1 - shot->vignette * radius) * (1 + shot->flickers[shot->is_interlaced && y % 2]);
    const double noise = random_between(-shot->noise, shot->noise) / 255.0;
    for (int i = 0; i < 3; i++) {
        rgb[i] = surface_at(shot, x, y, i) * light * (1 + shot->gains[i]) + noise;
        rgb[i] = av_clipd(rgb[i] * (i == 2 ? 1 - shot->tilt * across : 1), 0, 1);
        if (shot->has_title && y / 8 == 9 && x / 4 % 2 && abs(x - WIDTH / 2) < 50)
            rgb[i] = 1;
        if (shot->bars > 0 && (FFMIN(x, WIDTH - 1 - x) < BAR - 1 || y < 2 * BAR))
            rgb[i] = shot->bars - 1;
    }
}

static AVFrame *paint(Shot shot)
{
    AVFrame *frame = av_frame_alloc();
    frame->format = shot.is_rgb ? AV_PIX_FMT_GBRP10 : AV_PIX_FMT_YUV420P;
    frame->width = WIDTH;
    frame->height = HEIGHT;
    assert_int_equal(av_frame_get_buffer(frame, 0), 0);
    frame_set_field_order(frame, shot.is_interlaced ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE);
    double chroma[3][HEIGHT / 2][WIDTH / 2] = {0};
    for (ptrdiff_t n = 0; n < (ptrdiff_t)WIDTH * HEIGHT; n++) {
        const ptrdiff_t x = n % WIDTH;
        const ptrdiff_t y = n / WIDTH;
        const ptrdiff_t line = shot.is_interlaced ? y / 4 * 2 + y % 2 : y / 2;
        double rgb[3];
        colour_at(&shot, (int)x, (int)y, rgb);
        const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
        chroma[1][line][x / 2] += (128 + 224 / 1.772 * (rgb[2] - luma)) / 4;
        chroma[2][line][x / 2] += (128 + 224 / 1.402 * (rgb[0] - luma)) / 4;
        for (int i = 0; i < 3; i++) {
            uint8_t *row = frame->data[i] + (i && !shot.is_rgb ? line : y) * frame->linesize[i];
            if (shot.is_rgb)
                ((uint16_t *)row)[x] = (uint16_t)lrint(1023 * rgb[(i + 1) % 3]);
            else
                row[i ? x / 2 : x] = (uint8_t)lrint(i ? chroma[i][line][x / 2] : 16 + 219 * luma);
        }
    }
    return frame;
}

// The mean squared difference, in 8-bit levels.
static double error_between(const AVFrame *a, const AVFrame *b)
{
    return (plane_error(a, b, 0) + plane_error(a, b, 1) + plane_error(a, b, 2)) / 3;
}

typedef struct Clip {
    int count;
    AVFrame *clean[MOST_FRAMES], *inputs[MOST_FRAMES], *results[MOST_FRAMES];
} Clip;

// Its clean twin has the same noise, and even white light.
static void add_shot(Clip *clip, Shot shot, double clean_flicker)
{
    seed_random((unsigned)clip->count);
    clip->inputs[clip->count] = paint(shot);
    shot.gains[0] = shot.gains[1] = shot.gains[2] = shot.vignette = shot.tilt = 0;
    shot.flickers[0] = shot.flickers[1] = clean_flicker;
    seed_random((unsigned)clip->count);
    clip->clean[clip->count++] = paint(shot);
}

static void filter_clip(Device *device, const char *chain, Clip *clip)
{
    free_frames(clip->results, MOST_FRAMES);
    filter_frames(device, chain, clip->inputs, clip->count, clip->results);
}

static void free_clip(Clip *clip)
{
    free_frames(clip->clean, clip->count);
    free_frames(clip->inputs, clip->count);
    free_frames(clip->results, clip->count);
    clip->count = 0;
}

static void assert_restores(Device *device, const char *chain, Clip *clip)
{
    filter_clip(device, chain, clip);
    double before = 0;
    double after = 0;
    for (int i = 0; i < clip->count; i++) {
        before += error_between(clip->inputs[i], clip->clean[i]);
        after += error_between(clip->results[i], clip->clean[i]);
    }
    if (!(after < 0.1 * before))
        fail_msg("%s leaves %g of an error of %g (wide %d)", chain, after, before, device->wide);
}

static void assert_spares(Device *device, const char *chain, Clip *clip, double error)
{
    filter_clip(device, chain, clip);
    for (int i = 0; i < clip->count; i++)
        if (error_between(clip->results[i], clip->inputs[i]) > error)
            fail_msg("%s changes frame %d by %g", chain, i,
                     error_between(clip->results[i], clip->inputs[i]));
    free_clip(clip);
}

// A second layout on a second traversal would show nothing new.
static bool is_worth_compiling(const Device *device, Shot shot)
{
    return !shot.is_rgb || device == test_device(0);
}

static void assert_restores_shot(Device *device, const char *chain, Shot shot)
{
    Clip clip = {0};
    add_shot(&clip, shot, 0);
    if (is_worth_compiling(device, shot))
        assert_restores(device, chain, &clip);
    free_clip(&clip);
}

#define WARM .gains = {0.14, -0.03, -0.21}
#define COLD .gains = {-0.17, 0.05, 0.19}

static void casts_go(void **state)
{
    (void)state;
    const Shot shots[] = {
        {PAGE, WARM, .noise = 4},
        {PATCHES, COLD, .bars = 1},
        {PATCHES, 1, WARM, .bars = 2},
        {PATCHES, 2, WARM, .has_title = true},
        {PATCHES, 3, COLD, .is_rgb = true, .is_interlaced = true},
    };
    FOR_EACH_DEVICE (device)
        for (int i = 0; i < COUNT(shots); i++)
            assert_restores_shot(device, "whitebalance", shots[i]);
}

static void a_strong_colour_is_no_cast_unless_pointed_at(void **state)
{
    (void)state;
    Clip clip = {0};
    add_shot(&clip, (Shot){.subject = RED_CARD}, 0);
    filter_clip(test_device(0), "whitebalance=roi=20x20+30+30", &clip);
    assert_in_range(sample_at(clip.results[0], 2, 0, 0), 127, 129);
    assert_spares(test_device(0), "whitebalance", &clip, 0);
}

static void shading_goes(void **state)
{
    (void)state;
    const Shot shots[] = {
        {PAGE, .vignette = 0.5, .noise = 4},
        {PAGE, .vignette = 0.3, .bars = 1},
        {POSTER, .vignette = 0.5},
        {PAGE, .vignette = 0.4, .has_passer = true, .walked = 110},
        {PAGE, .vignette = 0.6, .is_rgb = true, .is_interlaced = true},
    };
    FOR_EACH_DEVICE (device)
        for (int i = 0; i < COUNT(shots); i++)
            assert_restores_shot(device, "deshade", shots[i]);

    AVFrame *tinted = paint((Shot){PAGE, .tilt = 0.3, .is_rgb = true});
    AVFrame *even = filter_frame(test_device(0), "deshade", tinted);
    assert_true(abs(sample_at(even, 1, 0, 0) - sample_at(even, 1, WIDTH - 1, 0)) < 12);
    av_frame_free(&tinted);
    av_frame_free(&even);
}

static void gray_stays_gray(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int is_rgb = 0; is_rgb < 2; is_rgb++) {
        for (int i = 0; i < 4; i++)
            add_shot(&clip,
                     (Shot){GRAYS, .flickers = {i % 2 * 0.1}, .vignette = 0.5, .noise = 5,
                            .is_rgb = is_rgb},
                     0);
        filter_clip(test_device(0), "deflicker,whitebalance,deshade", &clip);
        for (int i = 0; i < 2 * WIDTH * HEIGHT; i++) {
            const AVFrame *result = clip.results[i / 2 % 4];
            const int x = i / 2 % WIDTH;
            const int y = i / 2 / WIDTH;
            assert_int_equal(sample_at(result, 1 + i % 2, x, y),
                             is_rgb ? sample_at(result, 0, x, y) : 128);
        }
        free_clip(&clip);
    }
}

// While a figure crosses a noisy scene, a corner that it never reaches must stay as it is.
static void gains_are_steady(void **state)
{
    (void)state;
    static const char *const chains[] = {"whitebalance", "deshade"};
    for (int k = 0; k < COUNT(chains); k++) {
        Clip clip = {0};
        for (int i = 0; i < 16; i++)
            add_shot(&clip,
                     (Shot){k ? PAGE : PATCHES, WARM, .vignette = 0.4 * k, .noise = 8,
                            .has_passer = true, .walked = 60 + 4 * i},
                     0);
        filter_clip(test_device(0), chains[k], &clip);
        double last = 0;
        for (int i = 0; i < clip.count; i++) {
            double change = 0;
            for (int n = 0; n < 400; n++)
                change += sample_at(clip.results[i], !k, n % 20, n / 20) -
                          sample_at(clip.inputs[i], !k, n % 20, n / 20);
            assert_true(!i || fabs(change / 400 - last) < 0.75);
            last = change / 400;
        }
        free_clip(&clip);
    }
}

// The gains fall far behind a shadow that keeps growing, and must not then leap after it.
static void a_slow_change_is_no_cut(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int i = 0; i < 20; i++)
        add_shot(&clip, (Shot){PAGE, .vignette = 0.035 * i}, 0);
    filter_clip(test_device(0), "deshade", &clip);
    for (int i = 1; i < clip.count; i++)
        assert_true(
            abs(sample_at(clip.results[i], 0, 0, 0) - sample_at(clip.results[i - 1], 0, 0, 0)) < 8);
    free_clip(&clip);
}

// Another scene in nearly the same light, and the same scene in another.
static void a_cut_is_forgotten(void **state)
{
    (void)state;
    const Shot shots[] = {{PATCHES, 1, WARM, .vignette = 0.3},
                          {PATCHES, 2, .gains = {0.12, -0.03, -0.19}, .vignette = 0.3},
                          {PAGE, WARM, .vignette = 0.5},
                          {PAGE, COLD, .vignette = 0.1}};
    static const char *const chains[] = {"whitebalance", "deshade"};
    Clip clip = {0};
    for (int i = 0; i < 2 * COUNT(shots); i++)
        add_shot(&clip, shots[i / 2], 0);
    FOR_EACH_DEVICE (device) {
        for (int k = 0; k < COUNT(chains); k++) {
            filter_clip(device, chains[k], &clip);
            for (int i = 2; i < clip.count; i += 2) {
                AVFrame *alone = filter_frame(device, chains[k], clip.inputs[i]);
                assert_true(error_between(alone, clip.results[i]) < 0.01);
                av_frame_free(&alone);
            }
        }
    }
    free_clip(&clip);
}

static double flicker_at(int frame, int field)
{
    return 0.2 * (hashed(frame, field, 1) - hashed(frame, field, 2));
}

static void flicker_goes(void **state)
{
    (void)state;
    const Shot shots[] = {{PATCHES, .noise = 2},
                          {PATCHES, .bars = 1, .has_title = true, .has_passer = true},
                          {PATCHES, .bars = 2, .is_interlaced = true},
                          {PATCHES, .is_rgb = true}};
    Clip clip = {0};
    for (int k = 0; k < COUNT(shots); k++) {
        for (int i = 0; i < MOST_FRAMES; i++) {
            Shot shot = shots[k];
            shot.seed = i / 24;
            shot.pan = i * !k;
            shot.walked = 4 * i;
            // Less their mean, which no filter can know.
            for (int n = 0; n < 2 * 24; n++)
                shot.flickers[n % 2] +=
                    (flicker_at(i, n % 2) - flicker_at(i / 24 * 24 + n / 2, n % 2)) / 24;
            add_shot(&clip, shot, 0);
        }
        FOR_EACH_DEVICE (device)
            if (is_worth_compiling(device, shots[k]))
                assert_restores(device, "deflicker", &clip);
        free_clip(&clip);
    }
}

static void grain_does_not_hide_weak_flicker(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int i = 0; i < MOST_FRAMES; i++)
        add_shot(&clip, (Shot){GRAYS, .noise = 40, .flickers = {0.04 * sin(i)}, .is_rgb = true}, 0);
    assert_restores(test_device(0), "deflicker", &clip);
    free_clip(&clip);
}

// With a window that holds all five frames, they all get the mode's mean of their levels.
static void each_mode_takes_its_mean(void **state)
{
    (void)state;
    static const double levels[] = {1, 0.7, 1.25, 0.8, 1.05};
    static const char *const modes[] = {"am", "gm", "hm", "qm", "cm", "pm", "median"};
    static const double powers[] = {1, 1e-6, -1, 2, 3, 6};
    Clip clip = {0};
    for (int i = 0; i < COUNT(levels); i++)
        add_shot(&clip, (Shot){PAGE, .flickers = {levels[i] * 0.8 - 1}}, 0);
    FOR_EACH_DEVICE (device) {
        for (int mode = 0; mode < COUNT(modes); mode++) {
            double mean = 0;
            for (int i = 0; mode < COUNT(powers) && i < COUNT(levels); i++)
                mean += pow(levels[i], powers[mode]) / COUNT(levels);
            mean = mode < COUNT(powers) ? pow(mean, 1 / powers[mode]) : 1;
            char chain[32];
            snprintf(chain, sizeof chain, "deflicker=6:%s", modes[mode]);
            filter_clip(device, chain, &clip);
            for (int i = 0; i < clip.count; i++)
                assert_true(fabs(sample_at(clip.results[i], 0, 0, 0) - 16 - 219 * 0.64 * mean) < 1);
        }
    }
    assert_spares(test_device(0), "deflicker=bypass=1", &clip, 0);
}

static void a_repeated_frame_stays_one(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int i = 0; i < MOST_FRAMES; i++) {
        const int shown = i * 18 / 50;
        const double flicker = 0.1 * sin(2.3 * shown);
        add_shot(&clip, (Shot){PATCHES, .pan = shown, .flickers = {flicker}}, 0);
    }
    assert_restores(test_device(0), "deflicker", &clip);
    for (int i = 1; i < clip.count; i++)
        if (i * 18 / 50 == (i - 1) * 18 / 50)
            assert_frames_equal(clip.results[i], clip.results[i - 1]);
    free_clip(&clip);
}

static void steady_light_is_left_alone(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < 40; i++) {
            const double fade = fmin(fabs(i - 20.3) / 12, 1) - 1;
            const Shot shots[] = {
                {PATCHES, .pan = i, .flickers = {fade}, .noise = 2, .bars = 1},
                {PATCHES, i / 3, .flickers = {i / 3 % 2 * 0.3}},
                {PAGE, .flickers = {i < 20 ? -0.3 : 0}, .has_passer = true, .walked = 9 * i - 30}};
            add_shot(&clip, shots[k], 0);
        }
        assert_spares(test_device(0), "deflicker", &clip, 0.5);
    }
}

static void a_flash_does_not_brighten_its_neighbours(void **state)
{
    (void)state;
    Clip clip = {0};
    for (int i = 0; i < MOST_FRAMES; i++)
        add_shot(&clip, (Shot){PATCHES, .flickers = {i == 10 || (i > 24 && i < 36) ? 0.3 : 0}}, 0);
    filter_clip(test_device(0), "deflicker", &clip);
    for (int i = 0; i < clip.count; i++)
        assert_true(i == 10 || error_between(clip.results[i], clip.inputs[i]) < 0.5);
    assert_true(error_between(clip.results[10], clip.clean[10]) <
                0.1 * error_between(clip.inputs[10], clip.clean[10]));
    free_clip(&clip);
}

static void deshade_neither_burns_a_face_nor_grays_a_margin(void **state)
{
    (void)state;
    AVFrame *frames[4] = {paint((Shot){PATCHES, .flickers = {-0.75}, .vignette = -6}),
                          paint((Shot){PAGE, .vignette = -0.2, .bars = 2})};
    for (int i = 0; i < 2; i++)
        frames[2 + i] = filter_frame(test_device(0), "deshade", frames[i]);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH;
        const int y = i / WIDTH;
        assert_true(sample_at(frames[2], 0, x, y) - 16 <
                    1.45 * (sample_at(frames[0], 0, x, y) - 15));
        assert_true(sample_at(frames[3], 0, x, y) >= sample_at(frames[1], 0, x, y) - 1);
    }
    free_frames(frames, COUNT(frames));
}

// All that a simulator has time for.
static void each_filter_runs_on_two_frames(void **state)
{
    (void)state;
    Clip clip = {0};
    seed_random(1);
    for (; clip.count < 2; clip.count++)
        clip.inputs[clip.count] = random_frame(AV_PIX_FMT_YUV420P, 21, 7, PATTERN_NOISE);
    filter_clip(test_device(0), "deflicker=mode=median,whitebalance=0:enable=n,deshade=0:0", &clip);
    assert_frames_equal(clip.results[1], clip.inputs[1]);
    free_clip(&clip);
}

int run_light_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_filter_runs_on_two_frames),
        cmocka_unit_test(casts_go),
        cmocka_unit_test(a_strong_colour_is_no_cast_unless_pointed_at),
        cmocka_unit_test(shading_goes),
        cmocka_unit_test(gray_stays_gray),
        cmocka_unit_test(gains_are_steady),
        cmocka_unit_test(a_slow_change_is_no_cut),
        cmocka_unit_test(a_cut_is_forgotten),
        cmocka_unit_test(flicker_goes),
        cmocka_unit_test(grain_does_not_hide_weak_flicker),
        cmocka_unit_test(each_mode_takes_its_mean),
        cmocka_unit_test(a_repeated_frame_stays_one),
        cmocka_unit_test(steady_light_is_left_alone),
        cmocka_unit_test(a_flash_does_not_brighten_its_neighbours),
        cmocka_unit_test(deshade_neither_burns_a_face_nor_grays_a_margin),
    };
    return _cmocka_run_group_tests("light", tests, is_simulated() ? 1 : COUNT(tests), NULL, NULL);
}
