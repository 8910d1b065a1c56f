#include "support.h"

#include "deblur/inverse.h"

#include <math.h>
#include <stdio.h>

enum {
    CELL = 8,
    BOX_RADIUS = 2,
    PAD = 160, // beyond the window, the box and any recursion's memory
};

typedef struct Settings {
    float sigma;
    int noise_step, depth;
} Settings;

// One plane's reference, with every stage on the picture continued by PAD pixels.
typedef struct Model {
    const PlaneView *view;
    Design design;
    const Inverse *inverse;
    double noise, level;
    int pitch, cells[2];
    double *resonant;
    double (*variances)[2]; // of each cell: beyond the blur's limit, and within it
} Model;

static void resonate_line(double *line, int count, ptrdiff_t step, const Resonance *resonance)
{
    double *sums = test_calloc((size_t)count, sizeof *sums);
    for (int way = 0; way < 2; way++) {
        double states[2] = {0};
        for (int done = 0; done < count; done++) {
            const int i = way ? count - 1 - done : done;
            const double state = line[i * step] + resonance->feedback[0] * states[0] +
                                 resonance->feedback[1] * states[1];
            sums[i] += resonance->share[0] * state + resonance->share[1] * states[0];
            states[1] = states[0];
            states[0] = state;
        }
    }
    for (int i = 0; i < count; i++)
        line[i * step] = sums[i] + resonance->direct * line[i * step];
    test_free(sums);
}

static double window_at(const Model *model, const float *taps, int x, int y)
{
    const int *strides = model->design.strides;
    double sum = 0;
    for (int i = -WINDOW_RADIUS; i <= WINDOW_RADIUS; i++)
        for (int j = -WINDOW_RADIUS; j <= WINDOW_RADIUS; j++)
            sum += taps[abs(i) * (WINDOW_RADIUS + 1) + abs(j)] *
                   model->resonant[(PAD + y + i * strides[1]) * model->pitch + PAD + x +
                                   j * strides[0]];
    return sum;
}

static void measure_cell(const Model *model, const int *cell, double *variances)
{
    const Design *design = &model->design;
    for (int line = 0; line < 4; line++) {
        const int axis = line / 2;
        const int count = design->probe_taps[axis];
        int at[2];
        at[axis] = (CELL * cell[axis] + 4 + 4 * (line % 2) - 2 * (cell[!axis] % 2)) *
                       design->strides[axis] -
                   count / 2;
        at[!axis] = (CELL * cell[!axis] + 2 + 4 * (line % 2)) * design->strides[!axis];
        double sums[PROBES] = {0};
        for (int i = 0; i < count; i++, at[axis]++)
            for (int probe = 0; probe < PROBES; probe++)
                sums[probe] += design->probes[axis][probe][i] / model->level *
                               (view_at(model->view, at[0], at[1]) +
                                view_at(model->view, at[0] + axis, at[1] + !axis));
        variances[0] += (pow(sums[PROBE_COSINE], 2) + pow(sums[PROBE_SINE], 2)) / 8;
        variances[1] += pow(sums[PROBE_ACTIVITY], 2) / 8;
    }
}

// Adds a share of the variance that hides detail at a corner of the cells, and of its softness.
static void add_corner(const Model *model, int x, int y, double share, double *place)
{
    static const double weights[] = {0.125, 0.375, 0.375, 0.125};
    double near[2] = {0};
    for (int i = 0; i < 32; i++) {
        const int column = av_clip(x - 2 + i / 2 % 4, 0, model->cells[0] - 1);
        const int row = av_clip(FFMIN(y, model->cells[1]) - 2 + i / 8, 0, model->cells[1] - 1);
        near[i % 2] += weights[i / 2 % 4] * weights[i / 8] *
                       model->variances[row * model->cells[0] + column][i % 2];
    }
    const double noise = model->noise * model->noise;
    const double excess = fmax(near[0] - 2 * noise - 2, 0) / (0.001 * near[1] + 2);
    place[0] += share * fmax(1.35 * near[0], noise);
    place[1] += share * fmax(1.08 / (1 + excess) - 0.08, 0);
}

static double correction_at(const Model *model, int x, int y)
{
    const int *strides = model->design.strides;
    double energy = 0;
    for (int i = -BOX_RADIUS; i <= BOX_RADIUS; i++)
        for (int j = -BOX_RADIUS; j <= BOX_RADIUS; j++)
            energy += pow(
                window_at(model, model->inverse->detail, x + j * strides[0], y + i * strides[1]),
                2);
    const int row = y / strides[1];
    const double across = (double)(x % (CELL * strides[0])) / (CELL * strides[0]);
    const double down = (row % CELL + 0.5) / CELL;
    double place[2] = {0};
    for (int i = 0; i < 4; i++)
        add_corner(model, x / (CELL * strides[0]) + i % 2, row / CELL + i / 2,
                   (i % 2 ? across : 1 - across) * (i / 2 ? down : 1 - down), place);
    const double clear =
        energy / (25 * 3.5 * pow(model->level, 2) * (model->inverse->detail_noise + 1e-3));
    const double kept = 1 / (1 + pow(place[0] / clear, 3));
    return place[1] * (window_at(model, model->inverse->mild, x, y) +
                       kept * window_at(model, model->inverse->detail, x, y));
}

static double noise_of(const Settings *settings)
{
    return exp2(QUIETEST_OCTAVE + (double)settings->noise_step / STEPS_PER_OCTAVE);
}

static void reference(const PlaneView *view, const void *untyped, double *expected)
{
    const Settings *settings = untyped;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(view->frame->format);
    const int shift_x = view->plane ? format->log2_chroma_w : 0;
    const int shift_y = view->plane ? format->log2_chroma_h : 0;
    const int shift = FFMAX(shift_x, shift_y);
    Model model = {view, .noise = noise_of(settings), .level = 1 << (settings->depth - 8),
                   .pitch = view->width + 2 * PAD};
    design_inverses(&model.design, ldexp(settings->sigma, -shift),
                    ldexp(settings->sigma, shift == 1 ? -shift_y : -shift) /
                        FFMIN(view->row_step, view->frame->height));
    model.inverse = &model.design.inverses[settings->noise_step];

    const int rows = view->height + 2 * PAD;
    model.resonant = test_malloc((size_t)rows * (size_t)model.pitch * sizeof(double));
    for (int i = 0; i < rows * model.pitch; i++)
        model.resonant[i] = view_at(view, i % model.pitch - PAD, i / model.pitch - PAD);
    for (int x = 0; x < model.pitch; x++)
        resonate_line(model.resonant + x, rows, model.pitch, &model.inverse->resonances[1]);
    for (ptrdiff_t y = 0; y < rows; y++)
        resonate_line(model.resonant + y * model.pitch, model.pitch, 1, model.inverse->resonances);

    model.cells[0] = divide_up(view->width, CELL * model.design.strides[0]);
    model.cells[1] = divide_up(view->height, CELL * model.design.strides[1]);
    const int cells = model.cells[0] * model.cells[1];
    model.variances = test_calloc((size_t)cells, sizeof *model.variances);
    for (int i = 0; i < cells; i++)
        measure_cell(&model, (int[]){i % model.cells[0], i / model.cells[0]}, model.variances[i]);

    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++)
            *expected++ = av_clipd(view_at(view, x, y) + correction_at(&model, x, y), 0,
                                   (1 << settings->depth) - 1);
    test_free(model.variances);
    test_free(model.resonant);
}

static void check(Settings settings, AVFrame *frame, int planes, double tolerance)
{
    char chain[64];
    snprintf(chain, sizeof chain, "deblur=%g:%.9g:planes=%d", settings.sigma, noise_of(&settings),
             planes);
    FOR_EACH_DEVICE (device)
        check_filter(device, chain, frame, planes, reference, &settings, tolerance);
    av_frame_free(&frame);
}

static void set_nearest(AVFrame *frame, int plane, int x, int y, double value)
{
    set_sample(frame, plane, x, y, (int)av_clip_uintp2((int)lrint(value), depth_of(frame)));
}

// Overlapping rectangles, whose blur has a closed form; with white noise.
static AVFrame *paint(AVFrame *frame, double sigma, double noise)
{
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        for (int y = 0; y < plane_height(frame, plane); y++) {
            for (int x = 0; x < plane_width(frame, plane); x++) {
                double value = 128 + noise * random_normal();
                for (int side = 2; side < 9; side += 3) {
                    const int period = 7 * side;
                    const double phases[2] = {remainder(x + 0.5 + plane, period),
                                              remainder(y + 0.5, period)};
                    double box = 45;
                    for (int i = 0; i < 2; i++)
                        box *= (erf((phases[i] + side) / (sigma * M_SQRT2)) -
                                erf((phases[i] - side) / (sigma * M_SQRT2))) /
                               2;
                    value += side == 5 ? -2 * box : box;
                }
                set_nearest(frame, plane, x, y, ldexp(value, depth_of(frame) - 8));
            }
        }
    }
    return frame;
}

static void it_equals_its_reference(void **state)
{
    (void)state;
    seed_random(1);
    for (int round = 0; round < rounds(12); round++) {
        // Each depth and stride is a program of its own.
        const bool is_deep = round % 3 == 1;
        const Settings settings = {(float)random_between(is_deep ? 34 : 0, is_deep ? 43 : 21) /
                                       10.0f,
                                   random_between(3, 15), is_deep ? 12 : 8};
        AVFrame *frame = random_planar_frame(settings.depth, 300, 70);
        if (round % 4 != 3)
            paint(frame, settings.sigma + 0.1, noise_of(&settings));
        check(settings, frame, random_planes() & 7, is_deep ? 4 : 1);
    }
}

static void flat_frames_stay_as_they_are(void **state)
{
    (void)state;
    seed_random(2);
    FOR_EACH_DEVICE (device) {
        AVFrame *frame = random_frame(AV_PIX_FMT_GRAY12, 37, 21, PATTERN_FLAT);
        AVFrame *result = filter_frame(device, "deblur=3.5", frame);
        assert_frames_equal(frame, result);
        free_frames((AVFrame *[]){frame, result}, 2);
    }
}

static AVFrame *scene(double sigma, double noise)
{
    return paint(random_frame(AV_PIX_FMT_GRAY8, 200, 120, PATTERN_FLAT), sigma, noise);
}

static double squared_error(const AVFrame *a, const AVFrame *b)
{
    double sum = 0;
    for (int i = 0; i < a->width * a->height; i++)
        sum += pow(sample_at(a, 0, i % a->width, i / a->width) -
                       sample_at(b, 0, i % a->width, i / a->width),
                   2);
    return sum / (a->width * a->height);
}

static double error_after(Device *device, const char *chain, AVFrame *input, const AVFrame *truth)
{
    AVFrame *result = filter_frame(device, chain, input);
    const double error = squared_error(result, truth);
    av_frame_free(&result);
    return error;
}

// A lens that leaves 0.7 of blur, and another 1.5 on top.
static void it_restores_as_if_it_knew_the_noise(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(3);
    static const double noises[] = {0, 2, 5};
    AVFrame *truth = scene(0.7, 0);
    for (int i = 0; i < COUNT(noises); i++) {
        AVFrame *blurred = scene(hypot(0.7, 1.5), noises[i]);
        const double own = noises[i] * noises[i];
        char told[64];
        snprintf(told, sizeof told, "deblur=1.5:%g", sqrt(own + 1 / 12.0));
        FOR_EACH_DEVICE (device) {
            const double error = error_after(device, "deblur=1.5", blurred, truth);
            assert_true(error - own < (i ? 0.9 : 0.15) * (squared_error(blurred, truth) - own));
            assert_true(error < 1.03 * error_after(device, told, blurred, truth));
        }
        av_frame_free(&blurred);
    }
    av_frame_free(&truth);
}

static void black_bars_neither_ring_nor_weaken_it(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    AVFrame *frames[] = {scene(0.7, 0), scene(hypot(0.7, 1.5), 0)};
    for (int i = 0; i < 2 * 200 * 13; i++)
        set_nearest(frames[i % 2], 0, i / 2 % 200, i / 400, 16);
    FOR_EACH_DEVICE (device) {
        AVFrame *result = filter_frame(device, "deblur=1.5", frames[1]);
        for (int i = 0; i < 200 * 13; i++)
            assert_in_range(sample_at(result, 0, i % 200, i / 200), 14, 18);
        assert_true(squared_error(result, frames[0]) < 0.4 * squared_error(frames[1], frames[0]));
        av_frame_free(&result);
    }
    free_frames(frames, 2);
}

static void a_sharp_picture_does_not_shimmer_as_it_moves(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    AVFrame *still = scene(0.55, 0);
    AVFrame *moved = scene(0.55, 0);
    for (int i = 0; i < 200 * 120; i++)
        set_sample(moved, 0, i % 200, i / 200, sample_at(still, 0, i % 200 - 1, i / 200 - 1));
    FOR_EACH_DEVICE (device) {
        AVFrame *results[] = {filter_frame(device, "deblur", still),
                              filter_frame(device, "deblur", moved)};
        for (int i = 0; i < 200 * 120; i++)
            set_sample(results[1], 0, i % 200, i / 200,
                       sample_at(results[1], 0, i % 200 + 1, i / 200 + 1));
        assert_true(squared_error(results[0], results[1]) < 0.1 * squared_error(results[0], still));
        free_frames(results, 2);
    }
    free_frames((AVFrame *[]){still, moved}, 2);
}

static void small_changes_of_noise_come_slowly_and_cuts_at_once(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    seed_random(4);
    AVFrame *frames[] = {scene(1.6, 1), scene(1.6, 1.15), scene(1.6, 4)};
    FOR_EACH_DEVICE (device) {
        for (int queues = 1; queues <= 3; queues += 2) {
            AVFrame *results[3];
            BurnishEngine *engine = open_engine(device, "deblur=1.5", queues);
            assert_int_equal(run_engine(engine, frames, 3, results, 3), 3);
            burnish_engine_close(&engine);
            assert_true(error_after(device, "deblur=1.5:1.06", frames[1], results[1]) <
                        error_after(device, "deblur=1.5", frames[1], results[1]));
            assert_true(error_after(device, "deblur=1.5", frames[2], results[2]) == 0);
            free_frames(results, 3);
        }
    }
    free_frames(frames, 3);
}

int run_deblur_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_equals_its_reference),
        cmocka_unit_test(flat_frames_stay_as_they_are),
        cmocka_unit_test(it_restores_as_if_it_knew_the_noise),
        cmocka_unit_test(black_bars_neither_ring_nor_weaken_it),
        cmocka_unit_test(a_sharp_picture_does_not_shimmer_as_it_moves),
        cmocka_unit_test(small_changes_of_noise_come_slowly_and_cuts_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
