// Every filter by itself, with options drawn from its table.
//
// Whole numbers and layouts are compiled into kernels, so the usual run draws only real numbers
// for its frames. BURNISH_ROUNDS=N draws everything, N times a filter, from BURNISH_SEED.
#include "chain/options.h"
#include "ffmpeg_compat.h"
#include "opencl/user_kernel.h"
#include "support.h"

#include <libavutil/avstring.h>
#include <libavutil/mem.h>
#include <math.h>
#include <stdlib.h>

enum {
    FRAMES = 4,
    TEXT_BYTES = 2048,
};

static int number_from(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static bool is_real(const AVOption *option)
{
    return option->type == AV_OPT_TYPE_FLOAT || option->type == AV_OPT_TYPE_DOUBLE ||
           option_is_expression(option);
}

static bool is_number(const AVOption *option)
{
    return option->type != AV_OPT_TYPE_STRING || option_is_expression(option);
}

static double default_of(const AVOption *option)
{
    if (option_is_expression(option))
        return strtod(option->default_val.str, NULL);
    return is_real(option) ? option->default_val.dbl : (double)option->default_val.i64;
}

// The limits, and values at every scale of distance from the default.
static double random_value(const AVOption *option)
{
    const double limit = random_between(0, 1) ? option->min : option->max;
    const double usual = default_of(option);
    const double value =
        usual + (limit - usual) * exp2(-fmax(random_between(-300, 700), 0) / 100.0);
    return is_real(option) ? av_clipd(value, option->min, option->max) : round(value);
}

static void random_chain(char text[TEXT_BYTES], const Filter *filter, bool reals_only)
{
    av_strlcpy(text, filter->name, TEXT_BYTES);
    const AVOption *option = NULL;
    for (int i = 0; (option = option_at(filter->options, i)); i++)
        if (is_number(option) && (is_real(option) || !reals_only) && random_between(0, 1))
            av_strlcatf(text, TEXT_BYTES, "%c%s=%.17g", strchr(text, '=') ? ':' : '=', option->name,
                        random_value(option));
}

// Options may be refused as a whole, as an even window is.
static bool is_accepted(const Filter *filter, const char *text)
{
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    const int status = burnish_chain_check(text, &observer);
    if (status < 0 && (!filter->prepare || !strstr(record.message, filter->name)))
        fail_msg("%s: %s", text, record.message);
    return status >= 0;
}

static void assert_told_exactly(const char *text)
{
    Chain chain = {0};
    assert_int_equal(chain_parse(&chain, text, &loud), 0);
    char *told = chain_text(&chain);
    assert_int_equal(chain_parse(&chain, told, &loud), 0);
    const AVOption *option = NULL;
    for (int i = 0; (option = option_at(chain.links[0].filter->options, i)); i++) {
        BurnishOptionInfo infos[2];
        for (int k = 0; k < 2; k++)
            option_describe(chain.links[k].options, option, &infos[k]);
        if (infos[0].number != infos[1].number)
            fail_msg("%s became %s", text, told);
    }
    av_free(told);
    chain_uninit(&chain);
}

static void ranges_hold_and_values_are_kept(void **state)
{
    (void)state;
    seed_random(1);
    char text[TEXT_BYTES];
    const Filter *filter = NULL;
    for (int index = 0; (filter = filter_at(index)); index++) {
        for (int round = 0; round < 50; round++) {
            random_chain(text, filter, false);
            if (is_accepted(filter, text))
                assert_told_exactly(text);
        }
        const AVOption *option = NULL;
        for (int i = 0; (option = option_at(filter->options, i / 2)); i++) {
            const double limit = i % 2 ? option->min : option->max;
            snprintf(text, sizeof text, "%s=%s=%.17g", filter->name, option->name,
                     limit + (i % 2 ? -1 : 1) * (1 + fabs(limit)));
            if (is_number(option) && burnish_chain_check(text, &(BurnishObserver){0}) >= 0)
                fail_msg("%s is out of range", text);
        }
    }
}

static void make_clip(AVFrame *frames[], bool any_layout)
{
    static const int depths[] = {8, 8, 10, 12, 16};
    frames[0] =
        any_layout
            ? random_planar_frame(depths[random_between(0, COUNT(depths) - 1)], 200, 80)
            : random_frame(AV_PIX_FMT_YUV420P, random_side(80), random_side(40), PATTERN_NOISE);
    for (int i = 0; i < FRAMES; i++) {
        const Pattern pattern = (Pattern)random_between(0, PATTERN_COUNT - 1);
        if (i)
            frames[i] = random_between(0, 2) ? random_frame(frames[0]->format, frames[0]->width,
                                                            frames[0]->height, pattern)
                                             : av_frame_clone(frames[i - 1]);
        frame_set_field_order(frames[i], frame_field_order(frames[0]));
        frames[i]->time_base = (AVRational){1, 25};
        frames[i]->pts = i;
    }
}

static bool planes_equal(const AVFrame *a, const AVFrame *b, int plane)
{
    for (int y = 0; y < plane_height(a, plane); y++)
        for (int x = 0; x < plane_width(a, plane); x++)
            if (sample_at(a, plane, x, y) != sample_at(b, plane, x, y))
                return false;
    return true;
}

// NULL if there is none.
static const char *fault_in(const Filter *filter, const AVFrame *input, const AVFrame *result,
                            const AVFrame *again)
{
    const int planes = av_pix_fmt_count_planes(input->format);
    if (result->pts != input->pts || result->format != input->format ||
        result->width != input->width || result->height != input->height)
        return "the time or the shape has changed";
    for (int plane = 0; plane < planes; plane++)
        if (!planes_equal(result, again, plane))
            return "a second run differs";
    const bool spares_alpha =
        !avfilter_get_by_name(filter->name) && !option_named(filter->options, "planes");
    if (planes == MAX_PLANES && spares_alpha && !planes_equal(result, input, planes - 1))
        return "alpha has changed";
    return NULL;
}

// The second run has other queues, and memory that another clip has left dirty.
static void check_chain(Device *device, const Filter *filter, const char *text, bool any_layout)
{
    AVFrame *inputs[FRAMES];
    AVFrame *results[3][FRAMES];
    make_clip(inputs, any_layout);
    BurnishEngine *engine = open_engine(device, text, 1);
    assert_int_equal(run_engine(engine, inputs, FRAMES, results[0], FRAMES), FRAMES);
    burnish_engine_close(&engine);
    engine = open_engine(device, text, 3);
    assert_int_equal(run_engine(engine, results[0], FRAMES, results[1], FRAMES), FRAMES);
    free_frames(results[1], FRAMES);
    burnish_engine_reset(engine, 0);
    assert_int_equal(run_engine(engine, inputs, FRAMES, results[2], FRAMES), FRAMES);
    burnish_engine_close(&engine);
    for (int i = 0; i < FRAMES; i++) {
        const char *fault = fault_in(filter, inputs[i], results[0][i], results[2][i]);
        if (fault)
            fail_msg("%s, frame %d of %dx%d %s, field order %d (wide %d, ptx %d): %s", text, i,
                     inputs[i]->width, inputs[i]->height, av_get_pix_fmt_name(inputs[i]->format),
                     frame_field_order(inputs[i]), device->wide, device->ptx, fault);
    }
    free_frames(inputs, FRAMES);
    free_frames(results[0], FRAMES);
    free_frames(results[2], FRAMES);
}

static void a_filter_takes_any_options(void **state)
{
    const Filter *filter = *state;
    const int long_rounds = number_from("BURNISH_ROUNDS");
    seed_random((unsigned)number_from("BURNISH_SEED"));
    int devices = 1;
    while (long_rounds && test_device(devices))
        devices++;
    for (int round = 0; round < FFMAX(long_rounds, 1); round++) {
        char text[TEXT_BYTES];
        do
            random_chain(text, filter, !long_rounds);
        while (!is_accepted(filter, text));
        check_chain(test_device(round % devices), filter, text, long_rounds);
    }
}

int run_options_tests(void)
{
    struct CMUnitTest tests[BURNISH_MAX_FILTERS] = {
        cmocka_unit_test(ranges_hold_and_values_are_kept)};
    size_t count = 1;
    const Filter *filter = NULL;
    for (int i = 0; (filter = filter_at(i)); i++)
        if (filter != &opencl_filter)
            tests[count++] = (struct CMUnitTest){filter->name, a_filter_takes_any_options,
                                                 .initial_state = (void *)filter};
    return _cmocka_run_group_tests("options", tests, count, NULL, NULL);
}
