#include "support.h"

#include "input/copier.h"
#include "input/timeline.h"

#include <dirent.h>
#include <libavutil/adler32.h>
#include <libavutil/time.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FRAMES = 75,
    FRAME_US = 40000,
    RAMP_SECONDS = 4, // the sound's level tells its time
};

static const char FOLDER_PATTERN[] = "/tmp/burnish-reader-XXXXXX";
static char folder[sizeof FOLDER_PATTERN];

static const char SOURCE[] = ".source.nut";

static bool make_source(void)
{
    const char *words[] = {
        "ffmpeg", "-nostdin",
        "-v",     "error",
        "-f",     "lavfi",
        "-i",     "testsrc2=s=64x48:r=25:d=3[out0];aevalsrc=t/4|-t/4:s=48000:d=3[out1]",
        "-c:v",   "rawvideo",
        "-c:a",   "pcm_f32le",
        SOURCE,   NULL};
    const pid_t child = fork();
    if (!child)
        _exit(execvp(*words, (char **)words));
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static int enter_folder(void **state)
{
    *state = getcwd(NULL, 0);
    memcpy(folder, FOLDER_PATTERN, sizeof folder);
    return !mkdtemp(folder) || chdir(folder) || !make_source();
}

static int leave_folder(void **state)
{
    DIR *entries = opendir(".");
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));)
        unlink(entry->d_name);
    const int failed = !entries || closedir(entries) || chdir(*state) || rmdir(folder);
    free(*state);
    return failed;
}

static void make_clip(const char *path, const char *encoder_options, int frames)
{
    AVDictionary *options = NULL;
    av_dict_parse_string(&options, encoder_options, "=", ",", 0);
    assert_int_equal(
        burnish_convert(&(BurnishConvertParams){
            .input = {.path = SOURCE, .fields = BURNISH_FIELDS_PROGRESSIVE, .frame_limit = frames},
            .output = {.path = path, .encoder_options = options}}),
        0);
    av_dict_free(&options);
}

static BurnishReader *open_reader(const BurnishInputParams *input, const char *chain)
{
    BurnishReader *reader = NULL;
    assert_int_equal(burnish_reader_open(&reader, input, &(BurnishEngineParams){.chain = chain}),
                     0);
    return reader;
}

typedef struct Seen {
    int64_t time_us;
    uint32_t sum;
} Seen;

// Its time is INT64_MAX at the end.
static Seen read_next(BurnishReader *reader)
{
    AVFrame *frame = av_frame_alloc();
    const int status = burnish_reader_read(reader, frame, true);
    Seen seen = {INT64_MAX, 0};
    if (status != AVERROR_EOF) {
        assert_int_equal(status, 0);
        seen.time_us = to_microseconds(frame->pts, frame->time_base);
    }
    for (ptrdiff_t y = 0; y < frame->height; y++)
        seen.sum = av_adler32_update(seen.sum, frame->data[0] + y * frame->linesize[0],
                                     (size_t)frame->width);
    av_frame_free(&frame);
    return seen;
}

// The judge is a reading from start to end.
static void check_seeks(const BurnishInputParams *input, int count)
{
    BurnishReader *reader = open_reader(input, NULL);
    assert_true(burnish_reader_info(reader)->is_seekable);
    Seen all[FRAMES + 1];
    for (int i = 0; i <= count; i++)
        all[i] = read_next(reader);
    assert_true(all[count - 1].time_us < INT64_MAX && all[count].time_us == INT64_MAX);
    for (int round = 0; round < 16; round++) {
        const int edges[] = {count - 1, 0, count - 1, 0};
        const int index = round < 4 ? edges[round] : random_between(0, count - 1);
        const int offsets[] = {60 * AV_TIME_BASE, -AV_TIME_BASE, 0, FRAME_US - 1};
        const int offset = offsets[round < 2 ? round : 2 + round % 2];
        assert_int_equal(burnish_reader_seek(reader, all[index].time_us + offset), 0);
        for (int i = index; i <= FFMIN(index + 2, count); i++) {
            const Seen seen = read_next(reader);
            if (seen.time_us != all[i].time_us || seen.sum != all[i].sum)
                fail_msg("%s: a seek to frame %d gives %" PRId64 " us for frame %d at %" PRId64,
                         input->path, index, seen.time_us, i, all[i].time_us);
        }
    }
    burnish_reader_close(&reader);
}

static void seeks_are_exact_in_every_container(void **state)
{
    (void)state;
    seed_random(1);
    static const char *const clips[][2] = {
        {"a.mp4", "g=12,x264-params=open-gop=1"},
        {"a.mkv", "g=20"},
        {"a.ts", "g=12"},
        {"a.avi", "g=12"},
        {"a.flv", "g=12"},
        {"a.vob", "g=12,bf=2"},
        {"a.h264", "g=12"},
        {"a.m2v", "g=12,bf=2"},
        {"a.y4m", ""},
    };
    for (int i = 0; i < COUNT(clips); i++) {
        make_clip(clips[i][0], clips[i][1], 0);
        check_seeks(&(BurnishInputParams){.path = clips[i][0]}, FRAMES);
        check_seeks(&(BurnishInputParams){.path = clips[i][0],
                                          .start_us = 20L * FRAME_US,
                                          .end_us = 60L * FRAME_US},
                    40);
    }
    check_seeks(&(BurnishInputParams){.path = "a.mp4", .frame_limit = 30}, 30);
    make_clip("%02d.bmp", "", 12);
    check_seeks(&(BurnishInputParams){.path = "%02d.bmp", .frame_rate = {25, 1}}, 12);
}

static void a_seek_needs_nothing_from_before_it(void **state)
{
    (void)state;
    assert_int_equal(burnish_convert(&(BurnishConvertParams){
                         .input = {.path = SOURCE, .fields = BURNISH_FIELDS_PROGRESSIVE},
                         .output = {"a.mov", .encoder = "qtrle", .pixel_format = "gray"}}),
                     0);
    char hwdec[] = "none";
    BurnishReader *reader =
        open_reader(&(BurnishInputParams){.path = "a.mov", .hwdec = hwdec}, NULL);
    hwdec[0] = '?';
    assert_int_equal(burnish_reader_seek(reader, 50L * FRAME_US), 0);
    AVFrame *frame = av_frame_alloc();
    assert_int_equal(burnish_reader_read(reader, frame, true), 0);
    assert_int_equal(frame->format, AV_PIX_FMT_PAL8);
    const uint32_t *palette = (const uint32_t *)frame->data[1];
    assert_int_not_equal(palette[0], palette[AVPALETTE_COUNT - 1]);
    av_frame_free(&frame);
    burnish_reader_close(&reader);
}

static int read_sound(BurnishReader *reader, BurnishSound *sound)
{
    AVFrame *frame = av_frame_alloc();
    int status = 0;
    while ((status = burnish_reader_read_sound(reader, sound)) == AVERROR(EAGAIN))
        if (burnish_reader_read(reader, frame, false) < 0)
            av_usleep(100);
    av_frame_free(&frame);
    return status;
}

static void sound_goes_on_from_a_seek_without_a_break(void **state)
{
    (void)state;
    make_clip("a.mkv", "g=25", 0);
    BurnishReader *reader = open_reader(&(BurnishInputParams){.path = "a.mkv"}, NULL);
    assert_true(burnish_reader_info(reader)->has_sound);
    const int64_t starts[] = {0, 2345678, 1000000, 10000};
    for (int i = 0; i < COUNT(starts); i++) {
        if (i)
            assert_int_equal(burnish_reader_seek(reader, starts[i]), 0);
        double seconds = (double)starts[i] / AV_TIME_BASE;
        BurnishSound sound;
        while (read_sound(reader, &sound) == 0) {
            assert_true(fabs((double)sound.time_us / AV_TIME_BASE - seconds) < 1e-4);
            // Matroska's times are whole milliseconds.
            assert_true(fabs(sound.samples[0][0] * RAMP_SECONDS - seconds) < 1e-3);
            assert_true(sound.samples[0][1] == -sound.samples[0][0]);
            seconds += (double)sound.count / BURNISH_SOUND_RATE;
        }
        assert_true(fabs(seconds - 3) < 1e-3);
    }
    burnish_reader_close(&reader);
}

static void an_album_passes_over_a_bad_picture(void **state)
{
    (void)state;
    make_clip("1.png", "", 1);
    make_clip("2.png", "", 1);
    make_clip("10.jpg", "", 1);
    assert_int_equal(truncate("2.png", 20), 0);
    BurnishReader *reader = open_reader(&(BurnishInputParams){.path = "."}, NULL);
    const BurnishInputInfo *info = burnish_reader_info(reader);
    assert_true(info->is_album && info->picture_count == 3);
    assert_int_equal(read_next(reader).time_us, 0);
    assert_int_equal(read_next(reader).time_us, 2 * AV_TIME_BASE);
    assert_string_equal(burnish_reader_state(reader).picture, "./10.jpg");
    assert_int_equal(read_next(reader).time_us, INT64_MAX);
    assert_int_equal(burnish_reader_seek(reader, AV_TIME_BASE), 0);
    assert_int_equal(read_next(reader).time_us, 0);
    burnish_reader_close(&reader);

    reader = open_reader(&(BurnishInputParams){.path = "1.png"}, NULL);
    assert_true(burnish_reader_info(reader)->is_still);
    burnish_reader_close(&reader);
    check_seeks(&(BurnishInputParams){.path = "1.png"}, 1);
}

static void frames_are_copied_whole_by_several_threads(void **state)
{
    (void)state;
    seed_random(2);
    static const enum AVPixelFormat formats[] = {AV_PIX_FMT_YUYV422, AV_PIX_FMT_NV12,
                                                 AV_PIX_FMT_YUV420P10, AV_PIX_FMT_RGB24};
    Copier copier = {0};
    for (int round = 0; round < 100; round++) {
        const enum AVPixelFormat format = formats[round % COUNT(formats)];
        AVFrame *frames[2] = {
            random_frame(format, random_side(90), random_side(90), PATTERN_NOISE)};
        frames[1] = random_frame(format, frames[0]->width, frames[0]->height, PATTERN_FLAT);
        copier_run(&copier, frames[1], frames[0]);
        assert_frames_equal(frames[0], frames[1]);
        free_frames(frames, 2);
    }
    copier_uninit(&copier);
}

static void credentials_are_hidden(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rtsp://me:p@s/s ?w@127.0.0.1:554/a", "rtsp://***@127.0.0.1:554/a"},
        {"cannot open http://127.0.0.1/a?key=k: no", "cannot open http://127.0.0.1/a?***: no"},
        {"rtsp://127.0.0.1/user=a&password=b", "rtsp://127.0.0.1/user=***"},
        {"'tcp://a:b@127.0.0.1' to tcp://c:d@[::1]", "'tcp://***@127.0.0.1' to tcp://***@[::1]"},
        {"http://127.0.0.1/a?password=p@ss: no", "http://***: no"},
        {"me@home.mkv", "me@home.mkv"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        for (int again = 0; again < 2; again++) {
            char *hidden = burnish_hide_credentials(cases[i][again]);
            assert_string_equal(hidden, cases[i][1]);
            av_free(hidden);
        }
    }
}

int run_reader_tests(void)
{
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)
    const struct CMUnitTest tests[] = {
        IN_FOLDER(seeks_are_exact_in_every_container),
        IN_FOLDER(a_seek_needs_nothing_from_before_it),
        IN_FOLDER(sound_goes_on_from_a_seek_without_a_break),
        IN_FOLDER(an_album_passes_over_a_bad_picture),
        cmocka_unit_test(frames_are_copied_whole_by_several_threads),
        cmocka_unit_test(credentials_are_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
