// What the presets promise, whatever their chains are.
#include "chain/preset.h"
#include "ffmpeg_compat.h"
#include "support.h"

#include <math.h>
#include <stdio.h>

enum {
    FRAMES = 6,
    WIDTH = 96,
    HEIGHT = 64,
    NOISE = 6,
};

typedef struct Scene {
    int luma, blue, red;
    bool has_colour_noise;
} Scene;

// A gentle slope, with noise.
static void make_clip(AVFrame *frames[], Scene scene, enum AVFieldOrder order)
{
    const int codes[] = {scene.luma, scene.blue, scene.red};
    seed_random(1);
    for (int i = 0; i < FRAMES; i++) {
        AVFrame *frame = frames[i] = random_frame(AV_PIX_FMT_YUV420P, WIDTH, HEIGHT, PATTERN_FLAT);
        for (int plane = 0; plane < 3; plane++) {
            const int noise = !plane || scene.has_colour_noise ? NOISE : 0;
            for (int y = 0; y < plane_height(frame, plane); y++)
                for (int x = 0; x < plane_width(frame, plane); x++)
                    set_sample(frame, plane, x, y,
                               codes[plane] + (plane ? 0 : x / 4) + random_between(-noise, noise));
        }
        frame_set_field_order(frame, order);
        frame->time_base = (AVRational){1, 25};
        frame->pts = i;
    }
}

static int run_preset(const char *chain, AVFrame *inputs[], AVFrame *results[])
{
    BurnishEngine *engine = open_engine(test_device(0), chain, 2);
    const int count = run_engine(engine, inputs, FRAMES, results, 2 * FRAMES);
    burnish_engine_close(&engine);
    return count;
}

// Of the differences from the sample `step` rows below; or, for a step of 0, of the samples.
static double mean_size(const AVFrame *frame, int plane, int step)
{
    double sum = 0;
    for (int y = 0; y < plane_height(frame, plane); y++)
        for (int x = 0; x < plane_width(frame, plane); x++)
            sum += abs(sample_at(frame, plane, x, y) -
                       (step ? sample_at(frame, plane, x, y + step) : 0));
    return sum / plane_width(frame, plane) / plane_height(frame, plane);
}

static void gray_stays_gray_and_frames_keep_their_times(void **state)
{
    (void)state;
    AVFrame *inputs[FRAMES];
    AVFrame *results[2 * FRAMES];
    make_clip(inputs, (Scene){100, 128, 128, false}, AV_FIELD_PROGRESSIVE);
    const Preset *preset = NULL;
    for (int i = 0; (preset = preset_at(i / BURNISH_PRESET_LEVELS)); i++) {
        char chain[32];
        snprintf(chain, sizeof chain, "%s=%s", preset->name,
                 preset->levels[i % BURNISH_PRESET_LEVELS].name);
        assert_int_equal(run_preset(chain, inputs, results), FRAMES);
        for (int n = 0; n < FRAMES; n++) {
            assert_int_equal(results[n]->pts, n);
            assert_int_equal(results[n]->format, inputs[n]->format);
            for (int plane = 1; plane < 3; plane++)
                if (mean_size(results[n], plane, 0) != 128 || mean_size(results[n], plane, 1) != 0)
                    fail_msg("%s has coloured frame %d", chain, n);
        }
        free_frames(results, FRAMES);
    }
    free_frames(inputs, FRAMES);
}

static void a_default_cleans_a_dark_tinted_scene_and_leaves_it_so(void **state)
{
    (void)state;
    AVFrame *inputs[FRAMES];
    AVFrame *results[2 * FRAMES];
    make_clip(inputs, (Scene){24, 140, 120, true}, AV_FIELD_PROGRESSIVE);
    const Preset *preset = NULL;
    for (int i = 0; (preset = preset_at(i)); i++) {
        assert_int_equal(run_preset(preset->name, inputs, results), FRAMES);
        const AVFrame *input = inputs[FRAMES - 1];
        const AVFrame *result = results[FRAMES - 1];
        for (int plane = 0; plane < 3; plane++) {
            // Only a camera's levels are stretched, and only a little.
            const double most = !plane && !strcmp(preset->name, "webcam") ? 5 : 1;
            if (fabs(mean_size(result, plane, 0) - mean_size(input, plane, 0)) > most)
                fail_msg("%s has moved plane %d", preset->name, plane);
        }
        assert_true(mean_size(result, 0, 1) < 0.7 * mean_size(input, 0, 1));
        free_frames(results, FRAMES);
    }
    free_frames(inputs, FRAMES);
}

static void tape_makes_a_frame_of_each_field(void **state)
{
    (void)state;
    AVFrame *inputs[FRAMES];
    AVFrame *results[2 * FRAMES];
    make_clip(inputs, (Scene){100, 128, 128, true}, AV_FIELD_BB);
    assert_int_equal(run_preset("tape", inputs, results), 2 * FRAMES);
    for (int n = 0; n < 2 * FRAMES; n++)
        assert_int_equal(frame_field_order(results[n]), AV_FIELD_PROGRESSIVE);
    free_frames(results, 2 * FRAMES);
    free_frames(inputs, FRAMES);
}

static void webcam_waits_for_no_later_frame(void **state)
{
    (void)state;
    static const char *const chains[] = {"webcam=light", "webcam=medium", "webcam=strong"};
    AVFrame *inputs[FRAMES];
    AVFrame *result = av_frame_alloc();
    make_clip(inputs, (Scene){100, 128, 128, true}, AV_FIELD_PROGRESSIVE);
    for (int i = 0; i < COUNT(chains); i++) {
        BurnishEngine *engine = open_engine(test_device(0), chains[i], 2);
        assert_int_equal(burnish_engine_send(engine, inputs[0]), 0);
        assert_int_equal(burnish_engine_receive(engine, result, true), 0);
        burnish_engine_close(&engine);
    }
    av_frame_free(&result);
    free_frames(inputs, FRAMES);
}

int run_presets_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gray_stays_gray_and_frames_keep_their_times),
        cmocka_unit_test(a_default_cleans_a_dark_tinted_scene_and_leaves_it_so),
        cmocka_unit_test(tape_makes_a_frame_of_each_field),
        cmocka_unit_test(webcam_waits_for_no_later_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
