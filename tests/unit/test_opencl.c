// Users' kernels: the contract of docs/kernels.md.
#include "ffmpeg_compat.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FRAMES = 3
};

static char path[] = "/tmp/burnish-kernel-XXXXXX";

// `mode` picks what it shows, so that one build serves every test.
#define PROBE                                                                                      \
    "PARAMETER(mode, 0, 0, 4, \"what to show\")\n"                                                 \
    "PARAMETER(dx, 0, -99, 99)\n"                                                                  \
    "PARAMETER(dy, 0.0f, -99, 99);\n"                                                              \
    "float4 filter(Frame frame, int x, int y)\n"                                                   \
    "{\n"                                                                                          \
    "    x += (int)frame.dx;\n"                                                                    \
    "    y += (int)frame.dy;\n"                                                                    \
    "    if (frame.mode == 1) return previous_pixel(frame, x, y);\n"                               \
    "    if (frame.mode == 2) return next_pixel(frame, x, y);\n"                                   \
    "    if (frame.mode == 3) return (float4)(1, 0, 0, 1);\n"                                      \
    "    if (frame.mode == 4)\n"                                                                   \
    "        return (x == 0 ? frame.width : x == 1 ? frame.height : x == 2 ? frame.number\n"       \
    "                : x == 3 ? frame.time : x == 4 ? NAN : x == 5 ? -9 : 999) / 255.0f;\n"        \
    "    return pixel(frame, x, y);\n"                                                             \
    "}\n"

static void save(const char *text)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static BurnishEngine *open_kernel(Device *device, const char *options, BurnishObserver observer)
{
    char text[256];
    snprintf(text, sizeof text, "opencl=%s:%s", path, options);
    Chain chain = {0};
    BurnishEngine *engine = NULL;
    if (chain_parse(&chain, text, &observer) >= 0)
        engine_open(&engine, device, &chain, &(BurnishEngineParams){.observer = observer});
    chain_uninit(&chain);
    return engine;
}

static void run_user_probe(Device *device, const char *options, AVFrame *inputs[],
                           AVFrame *results[], int count)
{
    BurnishEngine *engine = open_kernel(device, options, loud);
    assert_int_equal(run_engine(engine, inputs, count, results, count), count);
    burnish_engine_close(&engine);
}

static void frames_pass_exactly_with_their_neighbours(void **state)
{
    (void)state;
    static const enum AVPixelFormat formats[] = {AV_PIX_FMT_YUV420P, AV_PIX_FMT_GBRAP16};
    static const int shown[][FRAMES] = {{0, 1, 2}, {0, 0, 1}, {1, 2, 2}};
    seed_random(1);
    save(PROBE);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(12); round++) {
            AVFrame *inputs[FRAMES];
            AVFrame *results[FRAMES];
            const int width = random_side(70);
            const int height = random_side(16);
            for (int i = 0; i < FRAMES; i++) {
                inputs[i] =
                    random_frame(formats[!device->wide && round % 2], width, height, PATTERN_NOISE);
                inputs[i]->color_range = round % 5 ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
                frame_set_field_order(inputs[i],
                                      round % 4 < 2 ? AV_FIELD_TT : AV_FIELD_PROGRESSIVE);
            }
            run_user_probe(device, (char[]){(char)('0' + round % 3), 0}, inputs, results, FRAMES);
            for (int i = 0; i < FRAMES; i++)
                assert_frames_equal(results[i], inputs[shown[round % 3][i]]);
            free_frames(inputs, FRAMES);
            free_frames(results, FRAMES);
        }
    }
}

static void shifted(const PlaneView *view, const void *settings, double *expected)
{
    const int *shift = settings;
    for (int y = 0; y < view->height; y++)
        for (int x = 0; x < view->width; x++)
            *expected++ = view_at(view, x + shift[0], y + shift[1]);
}

static void edges_go_on_and_fields_stay_apart(void **state)
{
    (void)state;
    seed_random(2);
    save(PROBE);
    for (int round = 0; round < rounds(6); round++) {
        const int shift[] = {random_between(-9, 9), random_between(-3, 3)};
        char chain[128];
        snprintf(chain, sizeof chain, "opencl=%s:dx=%d:dy=%d", path, shift[0], shift[1]);
        AVFrame *input =
            random_frame(AV_PIX_FMT_GRAY8, random_side(70), random_side(16), PATTERN_NOISE);
        frame_set_field_order(input, round % 2 ? AV_FIELD_BB : AV_FIELD_PROGRESSIVE);
        check_filter(test_device(0), chain, input, 1, shifted, shift, 0);
        av_frame_free(&input);
    }
}

static void colours_follow_the_matrix_and_range(void **state)
{
    (void)state;
    static const struct {
        enum AVColorSpace matrix;
        enum AVColorRange range;
        int red[3];
    } cases[] = {{AVCOL_SPC_UNSPECIFIED, AVCOL_RANGE_UNSPECIFIED, {81, 90, 240}},
                 {AVCOL_SPC_BT709, AVCOL_RANGE_MPEG, {63, 102, 240}},
                 {AVCOL_SPC_BT470BG, AVCOL_RANGE_JPEG, {76, 85, 255}}};
    save(PROBE);
    for (int i = 0; i < COUNT(cases); i++) {
        AVFrame *frames[2] = {random_frame(AV_PIX_FMT_YUV420P, 3, 3, PATTERN_NOISE)};
        frames[0]->colorspace = cases[i].matrix;
        frames[0]->color_range = cases[i].range;
        run_user_probe(test_device(0), "mode=3", frames, frames + 1, 1);
        for (int plane = 0; plane < 3; plane++)
            assert_int_equal(sample_at(frames[1], plane, 2, 2), cases[i].red[plane]);
        free_frames(frames, 2);
    }
}

static void the_frame_tells_its_size_and_time(void **state)
{
    (void)state;
    static const int expected[] = {9, 5, 1, 7, 0, 0, 255};
    save(PROBE);
    AVFrame *frames[4];
    for (int i = 0; i < 2; i++) {
        frames[i] = random_frame(AV_PIX_FMT_GRAY8, 9, 5, PATTERN_NOISE);
        frames[i]->time_base = (AVRational){1, 2};
        frames[i]->pts = 14L * i;
    }
    run_user_probe(test_device(0), "mode=4", frames, frames + 2, 2);
    for (int x = 0; x < COUNT(expected); x++)
        assert_int_equal(sample_at(frames[3], 0, x, 0), expected[x]);
    free_frames(frames, 4);
}

static void mistakes_name_the_users_line(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"\xef\xbb\xbfPARAMETER(a, 0, 0, 1)\r\n\r\nfloat4 filter(Frame f, int x, int y)\r\n"
         "{ return nowhere; }",
         "4", "nowhere"},
        {"\nPARAMETER(if, 0, 0, 1)", "2", "taken"},
        {"PARAMETER(next_, 0, 0, 1)", "1", "taken"},
        {"/*\nPARAMETER(a, 2, 0, 1)\n*/ // /*\nPARAMETER(a, 0, 0, 1, \"/*\")\nPARAMETER(a, 0, 0, "
         "1)",
         "5", "taken"},
        {"PARAMETER(3d, 0, 0, 1)", "1", "digit"},
        {"\r\n\r\nPARAMETER(a, 2, 0, 1)", "3", "default"},
        {"PARAMETER(a, 1 / 2, 0, 1)", "1", "plain numbers"},
        {"PARAMETER(a, 0, 0, 1)\n PARAMETER (a, 0, 0, 1)", "2", "taken"},
        {"PARAMETER(time, 0, 0, 1)", "1", "taken"},
        {"\n# include \"other.cl\"", "2", "one file"},
        {"", NULL, "float4 filter("},
    };
    // A simulator takes a failed build for a fault of ours.
    if (is_simulated())
        skip();
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 4, 4, PATTERN_FLAT);
    for (int i = 0; i < COUNT(cases); i++) {
        save(cases[i][0]);
        Record record = {0};
        BurnishEngine *engine = open_kernel(test_device(0), "", recording(&record));
        assert_true(!engine || burnish_engine_send(engine, frame) < 0);
        burnish_engine_close(&engine);
        char place[64];
        snprintf(place, sizeof place, "%s:%s:", path, cases[i][1] ? cases[i][1] : "");
        if ((cases[i][1] && !strstr(record.message, place)) || !strstr(record.message, cases[i][2]))
            fail_msg("%s: %s", cases[i][0], record.message);
    }
    av_frame_free(&frame);
}

static void lines_are_counted_for_drivers_that_do_not(void **state)
{
    (void)state;
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_AUTOMATIC);
    program_print_user_log("one\ntwo" USER_FILE_MARK "\n#line 1 \"my.cl\"\nfirst\nsecond\n",
                           "<kernel>:6:3: error: a\n  b ? 9:9:\ninput.cl:2:1: note\nmy.cl:7:1: c\n"
                           "error: my.cl:8:1: d\n",
                           &text);
    assert_string_equal(text.str, "my.cl:2:3: error: a\n  b ? 9:9:\ninput.cl:2:1: note\n"
                                  "my.cl:7:1: c\nerror: my.cl:8:1: d");
}

static int first_sample(BurnishEngine *engine)
{
    AVFrame *frames[2] = {random_frame(AV_PIX_FMT_GRAY8, 9, 5, PATTERN_NOISE)};
    burnish_engine_reset(engine, 0);
    assert_int_equal(run_engine(engine, frames, 1, frames + 1, 1), 1);
    const int sample = sample_at(frames[1], 0, 0, 0);
    free_frames(frames, 2);
    return sample;
}

static void a_reload_keeps_values_and_the_last_good_version(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    Record record = {0};
    save(PROBE);
    BurnishEngine *engine = open_kernel(test_device(0), "mode=4:dy=2", recording(&record));
    assert_int_equal(first_sample(engine), 9);
    assert_int_equal(burnish_engine_reload(engine), 0);

    save("float4 filter(Frame f, int x, int y) { return nowhere; }");
    assert_int_equal(burnish_engine_reload(engine), 0);
    assert_non_null(strstr(record.message, "nowhere"));
    *record.message = '\0';
    assert_int_equal(burnish_engine_reload(engine), 0);
    assert_int_equal(remove(path), 0);
    assert_int_equal(burnish_engine_reload(engine), 0);
    assert_string_equal(record.message, "");
    assert_int_equal(burnish_engine_set(engine, 0, "dx", "1"), 0);
    assert_int_equal(first_sample(engine), 5);

    save("\xef\xbb\xbfPARAMETER(lift, 100, 0, 255, \"a new one\")\r\nPARAMETER(dy, 0, 0, 9)\r\n"
         "float4 filter(Frame f, int x, int y) { return (f.lift + f.dy) / 255; } // no line end");
    assert_int_equal(burnish_engine_reload(engine), 1);
    assert_int_equal(first_sample(engine), 102);
    BurnishOptionInfo option;
    assert_true(burnish_engine_option(engine, 0, 1, &option));
    assert_string_equal(option.help, "a new one");
    assert_true(option.type == BURNISH_OPTION_REAL && option.number == 100 && option.max == 255);
    int past = 0;
    int future = 0;
    burnish_engine_reach(engine, &past, &future);
    assert_true(past == 0 && future == 0);
    burnish_engine_close(&engine);
}

int run_opencl_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_pass_exactly_with_their_neighbours),
        cmocka_unit_test(edges_go_on_and_fields_stay_apart),
        cmocka_unit_test(colours_follow_the_matrix_and_range),
        cmocka_unit_test(the_frame_tells_its_size_and_time),
        cmocka_unit_test(mistakes_name_the_users_line),
        cmocka_unit_test(lines_are_counted_for_drivers_that_do_not),
        cmocka_unit_test(a_reload_keeps_values_and_the_last_good_version),
    };
    close(mkstemp(path));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove(path);
    return failures;
}
