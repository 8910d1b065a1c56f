// eq, the survey and the gains, against plain references.
//
// Each layout costs a compilation, so few are tried. BURNISH_ROUNDS=N draws N more from all.
#include "support.h"

#include "colour/recolour.h"
#include "colour/survey.h"
#include "ffmpeg_compat.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = SURVEY_CELLS * SURVEY_CELLS
};

typedef void Check(Device *device, AVFrame *frame);

static double random_real(double low, double high)
{
    return low + (high - low) * random_between(0, 1000) / 1000;
}

// Every traversal takes 4:2:0. The device's own also takes `own`, and the others `forced`.
static void check_layouts(Check *check, enum AVPixelFormat own, enum AVPixelFormat forced)
{
    static const int depths[] = {8, 8, 9, 10, 12, 16};
    const char *more = getenv("BURNISH_ROUNDS");
    const int usual = is_simulated() ? 2 : 16;
    seed_random(1);
    FOR_EACH_DEVICE (device) {
        const enum AVPixelFormat second = device == test_device(0) ? own : forced;
        for (int round = 0; round < usual + (more ? strtol(more, NULL, 10) : 0); round++) {
            AVFrame *frame = round < usual
                                 ? random_frame(round % 2 ? second : AV_PIX_FMT_YUV420P,
                                                random_side(300), random_side(40), PATTERN_NOISE)
                                 : random_planar_frame(depths[round % COUNT(depths)], 300, 40);
            if (random_between(0, 1))
                frame_set_field_order(frame, AV_FIELD_TT);
            frame->color_range = random_between(0, 1) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
            frame->colorspace = random_between(0, 1) ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
            check(device, frame);
            av_frame_free(&frame);
        }
    }
}

// What a frame's samples stand for.
typedef struct Space {
    int planes, fields, shift_x, shift_y;
    bool is_rgb;
    double red, blue; // shares of luma
    double zeros[3], spans[3];
} Space;

static Space space_of(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const double level = 1 << (depth_of(frame) - 8);
    const bool is_hd = frame->colorspace == AVCOL_SPC_BT709;
    Space space = {FFMIN(format->nb_components, 3),
                   frame_field_order(frame) != AV_FIELD_PROGRESSIVE && frame->height > 1 ? 2 : 1,
                   format->log2_chroma_w,
                   format->log2_chroma_h,
                   format->flags & AV_PIX_FMT_FLAG_RGB,
                   .red = is_hd ? 0.2126 : 0.299,
                   .blue = is_hd ? 0.0722 : 0.114};
    const bool is_full = space.is_rgb || frame->color_range == AVCOL_RANGE_JPEG;
    for (int i = 0; i < 3; i++) {
        space.zeros[i] = level * (i && !space.is_rgb ? 128 : 16 * !is_full);
        space.spans[i] = is_full ? 256 * level - 1 : level * (i ? 224 : 219);
    }
    return space;
}

static void to_rgb(const Space *space, double values[3])
{
    double units[3] = {0};
    for (int i = 0; i < space->planes; i++)
        units[i] = (values[i] - space->zeros[i]) / space->spans[i];
    values[0] = space->is_rgb ? units[2] : units[0] + 2 * (1 - space->red) * units[2];
    values[2] = space->is_rgb ? units[1] : units[0] + 2 * (1 - space->blue) * units[1];
    values[1] = space->is_rgb ? units[0]
                              : (units[0] - space->red * values[0] - space->blue * values[2]) /
                                    (1 - space->red - space->blue);
}

static void from_rgb(const Space *space, double values[3])
{
    const double luma = space->red * values[0] + (1 - space->red - space->blue) * values[1] +
                        space->blue * values[2];
    const double yuv[3] = {space->planes > 1 ? luma : values[0],
                           (values[2] - luma) / (2 - 2 * space->blue),
                           (values[0] - luma) / (2 - 2 * space->red)};
    const double gbr[3] = {values[1], values[2], values[0]};
    for (int i = 0; i < 3; i++)
        values[i] = space->zeros[i] + space->spans[i] * (space->is_rgb ? gbr[i] : yuv[i]);
}

// A field that has no row there takes its last.
static int field_sample(const AVFrame *frame, const Space *space, int plane, int x, int y)
{
    while (y >= plane_height(frame, plane))
        y -= space->fields;
    return sample_at(frame, plane, x, y);
}

// Changes the three samples of a pixel at `x` and `y`.
typedef void Recipe(const AVFrame *frame, double x, double y, double samples[3]);

static double expected_at(const AVFrame *frame, Recipe *recipe, int plane, int x, int y)
{
    const Space space = space_of(frame);
    const int field = y % space.fields;
    const int across = 1 << space.shift_x;
    const int down = 1 << space.shift_y;
    const int block_x = plane ? x : x / across;
    const int block_y = plane ? y : y / space.fields / down * space.fields + field;
    const int top = (block_y - field) * down + field;
    double samples[3] = {plane ? 0 : sample_at(frame, 0, x, y)};
    for (int i = 0; plane && i < across * down; i++)
        samples[0] += field_sample(frame, &space, 0, x * across + i % across,
                                   top + i / across * space.fields) /
                      (double)(across * down);
    for (int i = 1; i < space.planes; i++)
        samples[i] = field_sample(frame, &space, i, block_x, block_y);
    recipe(frame, block_x * across + (across - 1) / 2.0, top + space.fields * (down - 1) / 2.0,
           samples);
    return av_clipd(samples[plane], 0, (1 << depth_of(frame)) - 1);
}

static void compare(const AVFrame *input, AVFrame *result, Recipe *recipe, const char *context)
{
    const double tolerance = 0.5 + fmax(0.02, ldexp(0.25, depth_of(input) - 12));
    for (int plane = 0; plane < av_pix_fmt_count_planes(input->format); plane++) {
        for (int i = 0; i < plane_width(input, plane) * plane_height(input, plane); i++) {
            const int x = i % plane_width(input, plane);
            const int y = i / plane_width(input, plane);
            const double expected =
                plane == 3 ? sample_at(input, 3, x, y) : expected_at(input, recipe, plane, x, y);
            if (!(fabs(sample_at(result, plane, x, y) - expected) <= (plane < 3) * tolerance))
                fail_msg("%s on %dx%d %s, field order %d: plane %d at %d,%d: %d, not %g", context,
                         input->width, input->height, av_get_pix_fmt_name(input->format),
                         frame_field_order(input), plane, x, y, sample_at(result, plane, x, y),
                         expected);
        }
    }
    av_frame_free(&result);
}

static double eq[8]; // in the order of its options

static void eq_recipe(const AVFrame *frame, double x, double y, double samples[3])
{
    (void)x, (void)y;
    const Space space = space_of(frame);
    const Space bt601 = {3, .red = 0.299, .blue = 0.114, {16, 128, 128}, {219, 224, 224}};
    const double codes = space.is_rgb ? 256 : 1 << depth_of(frame);
    const double gammas[3] = {eq[3] * eq[5], sqrt(eq[6] / eq[5]), sqrt(eq[4] / eq[5])};
    if (space.is_rgb) {
        to_rgb(&space, samples);
        from_rgb(&bt601, samples);
    }
    for (int i = 0; i < 3; i++) {
        const double scale = i ? codes : codes - (space.zeros[0] > 0 ? codes / 256 : 1);
        double value = fmax(eq[i ? 2 : 0] * (samples[i] / scale - 0.5) + 0.5 + !i * eq[1], 0);
        value = space.is_rgb || gammas[i] != 1 ? fmin(value, 1) : value;
        samples[i] = scale * (value + (pow(value, 1 / gammas[i]) - value) * eq[7]);
    }
    if (space.is_rgb) {
        to_rgb(&bt601, samples);
        from_rgb(&space, samples);
    }
}

static void check_eq(Device *device, AVFrame *frame)
{
    static const double ranges[8][2] = {{-2, 3},    {-0.5, 0.5}, {0, 3},     {0.3, 2.5},
                                        {0.7, 1.4}, {0.7, 1.4},  {0.7, 1.4}, {0, 1}};
    char chain[256] = "eq";
    for (int i = 0; i < COUNT(eq); i++) {
        eq[i] = random_between(0, i < 4 ? 3 : 1) ? random_real(ranges[i][0], ranges[i][1]) : i != 1;
        snprintf(chain + strlen(chain), 20, "%c%.9g", i ? ':' : '=', eq[i]);
    }
    compare(frame, filter_frame(device, chain, frame), eq_recipe, chain);
    AVFrame *same = filter_frame(device, "eq", frame);
    assert_frames_equal(same, frame);
    av_frame_free(&same);
}

static void eq_matches_its_formula(void **state)
{
    (void)state;
    check_layouts(check_eq, AV_PIX_FMT_GBRAP16, AV_PIX_FMT_YUV422P10);
}

static void eq_keeps_gray_gray(void **state)
{
    (void)state;
    seed_random(2);
    AVFrame *frame = random_frame(AV_PIX_FMT_GBRAP16, 70, 9, PATTERN_NOISE);
    for (int plane = 1; plane < 3; plane++) {
        frame->data[plane] = frame->data[0];
        frame->linesize[plane] = frame->linesize[0];
    }
    static const char *const chains[] = {"eq=1.5:0:1.7", "eq=0.7:0.1:2.9:1.4"};
    for (int k = 0; k < COUNT(chains); k++) {
        AVFrame *result = filter_frame(test_device(0), chains[k], frame);
        for (int i = 0; i < 2 * 70 * 9; i++)
            assert_int_equal(sample_at(result, 1 + i % 2, i / 2 % 70, i / 140),
                             sample_at(result, 0, i / 2 % 70, i / 140));
        av_frame_free(&result);
    }
    av_frame_free(&frame);
}

static void eq_follows_expressions_and_tunes_numbers(void **state)
{
    (void)state;
    seed_random(3);
    AVFrame *frames[2];
    AVFrame *results[2];
    for (int i = 0; i < 2; i++) {
        frames[i] = random_frame(AV_PIX_FMT_YUV420P, 20, 6, PATTERN_NOISE);
        frames[i]->time_base = (AVRational){1, 4};
        frames[i]->pts = i;
    }
    BurnishEngine *engine = open_engine(test_device(0), "eq=1.5:t:9*n:0/0:eval=frame", 2);
    assert_int_equal(run_engine(engine, frames, 2, results, 2), 2);
    for (int i = 0; i < 2; i++) {
        memcpy(eq, (const double[8]){1.5, i / 4.0, 3 * i, 1, 1, 1, 1, 1}, sizeof eq);
        compare(frames[i], results[i], eq_recipe, "expressions");
    }
    BurnishOptionInfo info;
    assert_true(burnish_engine_option(engine, 0, 0, &info));
    assert_true(info.type == BURNISH_OPTION_REAL && info.number == 1.5 && info.default_number == 1);
    assert_true(burnish_engine_option(engine, 0, 2, &info));
    assert_int_equal(info.type, BURNISH_OPTION_TEXT);
    burnish_engine_close(&engine);
    free_frames(frames, 2);

    static const char *const refused[] = {"eq=gamma=0", "eq=saturation=4", "eq=1:x:eval=frame",
                                          "eq=contrast=", "eq=0/0"};
    for (int i = 0; i < COUNT(refused); i++)
        assert_true(burnish_chain_check(refused[i], &(BurnishObserver){0}) < 0);
}

static AVFrame *probe_frame(Device *device, const Filter *probe, AVFrame *frame)
{
    AVFrame *result = NULL;
    run_probe(device, probe, &frame, 1, &result);
    return result;
}

static int gains_side;
static cl_float4 gains[CELLS];

static double gain_at(const AVFrame *frame, int channel, double x, double y)
{
    x = (x + 0.5) * gains_side / frame->width - 0.5;
    y = (y + 0.5) * gains_side / frame->height - 0.5;
    const int left = av_clip((int)x, 0, SURVEY_CELLS - 2);
    const int top = av_clip((int)y, 0, SURVEY_CELLS - 2);
    double gain = 0;
    for (int i = 0; i < 4; i++)
        gain += gains[(top + i / 2) * SURVEY_CELLS + left + i % 2].s[channel] *
                (i % 2 ? x - left : left + 1 - x) * (i / 2 ? y - top : top + 1 - y);
    return gains_side > 1 ? gain : gains[0].s[channel];
}

static void gains_recipe(const AVFrame *frame, double x, double y, double samples[3])
{
    const Space space = space_of(frame);
    const double span = 16 << space.shift_x;
    const double left = floor(x / span) * span;
    double before[3];
    double after[3];
    to_rgb(&space, samples);
    for (int i = 0; i < 3; i++) {
        const double first = gain_at(frame, i, left, y);
        const double gain = first + (gain_at(frame, i, left + span, y) - first) * (x - left) / span;
        before[i] = av_clipd(samples[i], 0, 1);
        after[i] = av_clipd(before[i] * gain, 0, 1);
    }
    const double peak = FFMAX3(after[0], after[1], after[2]);
    for (int i = 0; i < 3; i++)
        samples[i] += fmax(after[i], peak - 6 * (1 - before[i])) - before[i];
    from_rgb(&space, samples);
}

static void run_gains(Pass *pass, const void *options, FilterFrames *frames)
{
    (void)options;
    const Plane table = pass_scratch(pass, 4 * gains_side, gains_side, 32);
    pass_check(pass,
               clEnqueueWriteBuffer(pass->queue->handle, table.memory, CL_TRUE, 0,
                                    sizeof *gains * (size_t)(gains_side * gains_side), gains, 0,
                                    NULL, NULL),
               "write gains");
    apply_gains(pass, &table, frames);
}

static void check_gains(Device *device, AVFrame *frame)
{
    static const Filter probe = {.name = "gains", .run = run_gains};
    gains_side = frame->width > 40 && random_between(0, 3) ? SURVEY_CELLS : 1;
    for (int i = 0; i < 4 * CELLS; i++)
        gains[i / 4].s[i % 4] = (float)random_real(0.7, 1.4);
    compare(frame, probe_frame(device, &probe, frame), gains_recipe, "gains");
}

static void gains_match_a_reference(void **state)
{
    (void)state;
    check_layouts(check_gains, AV_PIX_FMT_GBRP10, AV_PIX_FMT_YUV420P);
}

static float surveyed[2][CELLS][8];

static void keep_survey(const void *context, const void *data)
{
    const PlaneShape *shape = context;
    for (ptrdiff_t field = 0; field < shape->height; field++)
        memcpy(surveyed[field], (const char *)data + field * shape->pitch, sizeof *surveyed);
}

static void run_survey(Pass *pass, const void *options, FilterFrames *frames)
{
    const SurveyPlan plan = {&(Roi){0}, true, picture_fields(frames->input), 3};
    const Plane cells = survey(pass, frames->input, &plan);
    pass_read_back(pass, &cells, keep_survey, &cells.shape, sizeof cells.shape);
    filter_each_plane(pass, options, frames, 0, NULL);
}

static void survey_cell(const AVFrame *frame, int field, int cell, double expected[8])
{
    const Space space = space_of(frame);
    double weights = 0;
    for (int i = 0; i < 64; i++) {
        const int place = cell % SURVEY_CELLS * 64 + i % 8 * 8 + i / 8 * 3 % 8;
        const int x = (2 * place + 1) * frame->width / (128 * SURVEY_CELLS);
        int y = (2 * (cell / SURVEY_CELLS * 8 + i / 8) + 1) * frame->height / (16 * SURVEY_CELLS);
        y = y % space.fields == field ? y : abs(y - 1);
        const int chroma_y = (y >> space.shift_y) / space.fields * space.fields + field;
        double rgb[3] = {sample_at(frame, 0, x, y)};
        for (int plane = 1; plane < space.planes; plane++)
            rgb[plane] = sample_at(frame, plane, x >> space.shift_x, chroma_y);
        const double luma = (rgb[0] - space.zeros[0]) / space.spans[0];
        to_rgb(&space, rgb);
        const double weight = pow(av_clipd(rgb[0] + rgb[1] + rgb[2], 0.2, 4), 8);
        for (int channel = 0; channel < 3; channel++) {
            expected[channel] += rgb[channel] / 64;
            expected[4 + channel] += rgb[channel] * weight;
        }
        expected[3] +=
            (space.is_rgb ? 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] : luma) / 64;
        expected[7] = fmax(expected[7], FFMIN3(rgb[0], rgb[1], rgb[2]));
        weights += weight;
    }
    for (int channel = 0; channel < 3; channel++)
        expected[4 + channel] /= weights;
}

static void check_survey(Device *device, AVFrame *frame)
{
    static const Filter probe = {.name = "survey", .run = run_survey};
    AVFrame *result = probe_frame(device, &probe, frame);
    for (int i = 0; i < space_of(frame).fields * CELLS; i += random_between(1, 20)) {
        double expected[8] = {0};
        survey_cell(frame, i / CELLS, i % CELLS, expected);
        for (int k = 0; k < 8; k++)
            assert_float_equal(surveyed[i / CELLS][i % CELLS][k], expected[k], 1e-4);
    }
    av_frame_free(&result);
}

static void the_survey_matches_a_reference(void **state)
{
    (void)state;
    // The simulator sees it in the filters that use it.
    if (!is_simulated())
        check_layouts(check_survey, AV_PIX_FMT_GBRP10, AV_PIX_FMT_YUV420P);
}

int run_colour_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eq_matches_its_formula),
        cmocka_unit_test(eq_keeps_gray_gray),
        cmocka_unit_test(eq_follows_expressions_and_tunes_numbers),
        cmocka_unit_test(gains_match_a_reference),
        cmocka_unit_test(the_survey_matches_a_reference),
    };
    return cmocka_run_group_tests_name("colour", tests, NULL, NULL);
}
