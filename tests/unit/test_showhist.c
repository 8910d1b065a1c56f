#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FRAMES = 5
};

static long read_number(FILE *file)
{
    char text[32] = "";
    assert_int_equal(fscanf(file, "%31[^,\n]%*c", text), 1);
    return strtol(text, NULL, 10);
}

static void check_row(FILE *file, const AVFrame *frame, int number)
{
    assert_int_equal(read_number(file), number);
    assert_int_equal(read_number(file), 2 * number); // seconds
    const int plane = (int)read_number(file);
    const int shift = FFMAX(0, depth_of(frame) - 12);
    long counts[4096] = {0};
    for (int y = 0; y < plane_height(frame, plane); y++)
        for (int x = 0; x < plane_width(frame, plane); x++)
            counts[sample_at(frame, plane, x, y) >> shift]++;
    for (int bin = 0; bin < 1 << (depth_of(frame) - shift); bin++)
        assert_int_equal(read_number(file), counts[bin]);
}

static void check_counts(Device *device, AVFrame *frames[], const char *path)
{
    char chain[128];
    AVFrame *results[FRAMES];
    snprintf(chain, sizeof chain, "showhist=15:%s:draw=0", path);
    BurnishEngine *engine = open_engine(device, chain, 2);
    assert_int_equal(run_engine(engine, frames, FRAMES, results, FRAMES), FRAMES);
    burnish_engine_close(&engine);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_int_equal(fscanf(file, "frame,time,plane,0,1,%*[0-9,]\n"), 0);
    for (int i = 0; i < FRAMES; i++) {
        assert_frames_equal(results[i], frames[i]);
        for (int row = 0; row < av_pix_fmt_count_planes(frames[i]->format); row++)
            check_row(file, frames[i], i);
    }
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
    unlink(path);
    free_frames(results, FRAMES);
}

static void counts_are_exact(void **state)
{
    (void)state;
    seed_random(1);
    char folder[] = "/tmp/burnish-test-XXXXXX";
    char path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/counts.csv", folder);
    static const int depths[] = {8, 16, 10};
    for (int round = 0; round < rounds(16); round++) {
        AVFrame *frames[FRAMES];
        for (int i = 0; i < FRAMES; i++) {
            frames[i] = random_planar_frame(depths[round % 3], 400, 60);
            frames[i]->pts = i;
            frames[i]->time_base = (AVRational){2, 1};
        }
        FOR_EACH_DEVICE (device)
            check_counts(device, frames, path);
        free_frames(frames, FRAMES);
    }
    rmdir(folder);
}

static void bars_show_the_counts(void **state)
{
    (void)state;
    // A panel of 256 columns and 20 rows. Level 40 is twice as frequent as level 200.
    AVFrame *frame = random_frame(AV_PIX_FMT_GRAY8, 1088, 100, PATTERN_FLAT);
    for (int y = 0; y < 100; y++)
        for (int x = 0; x < 1088; x++)
            frame->data[0][y * frame->linesize[0] + x] = (y * 1088 + x) % 3 ? 40 : 200;
    FOR_EACH_DEVICE (device) {
        AVFrame *result = filter_frame(device, "showhist", frame);
        for (int y = 0; y < 100; y++) {
            for (int x = 0; x < 1088; x++) {
                const int before = sample_at(frame, 0, x, y);
                const bool is_bar = (x == 40 && y >= 80) || (x == 200 && y >= 89);
                const int behind = x < 256 && y >= 80 ? (before + 2) / 4 : before;
                assert_int_equal(sample_at(result, 0, x, y), is_bar ? 255 : behind);
            }
        }
        av_frame_free(&result);
    }
    av_frame_free(&frame);
}

static void panels_leave_the_rest_alone(void **state)
{
    (void)state;
    seed_random(2);
    for (int round = 0; round < rounds(24); round++) {
        AVFrame *frame = random_planar_frame(round % 2 ? 8 : 16, 300, 90);
        FOR_EACH_DEVICE (device) {
            AVFrame *result = filter_frame(device, "showhist=15", frame);
            const int height = frame->height;
            frame->height = result->height = height * 4 / 5 / 4 * 4;
            assert_frames_equal(result, frame);
            frame->height = height;
            av_frame_free(&result);
        }
        av_frame_free(&frame);
    }
}

int run_showhist_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact),
        cmocka_unit_test(bars_show_the_counts),
        cmocka_unit_test(panels_leave_the_rest_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
