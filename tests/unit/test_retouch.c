#include "footage.h"

#include "ffmpeg_compat.h"

#include <math.h>

enum {
    MOST_FRAMES = 9,
    DARK = 20,
    BRIGHT = 235,
};

// Two depths, so that few kernels are compiled.
static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_YUV420P, AV_PIX_FMT_GBRAP16,  AV_PIX_FMT_GRAY8,  AV_PIX_FMT_YUV422P16,
    AV_PIX_FMT_GBRP,    AV_PIX_FMT_YUVA444P, AV_PIX_FMT_YUV410P};

static AVFrame *copy_of(const AVFrame *frame)
{
    AVFrame *copy = random_frame(frame->format, frame->width, frame->height, PATTERN_FLAT);
    assert_true(av_frame_copy(copy, frame) >= 0 && av_frame_copy_props(copy, frame) >= 0);
    return copy;
}

static AVFrame *with_disc(const AVFrame *clean, Disc disc)
{
    AVFrame *frame = copy_of(clean);
    paint_disc(frame, disc);
    return frame;
}

// The speck has gone, and nothing has changed away from it, or in alpha.
static void assert_repaired(const AVFrame *clean, const AVFrame *dusty, const AVFrame *result,
                            Disc disc)
{
    const double left = plane_error(result, clean, 0) / plane_error(dusty, clean, 0);
    if (left > 0.05)
        fail_msg("%.2f is left of a speck of radius %.1f at %d,%d in %dx%d %s", left, disc.radius,
                 disc.x, disc.y, clean->width, clean->height, av_get_pix_fmt_name(clean->format));
    for (int plane = 0; plane < av_pix_fmt_count_planes(clean->format); plane++) {
        const double across = round((double)clean->width / plane_width(clean, plane));
        const double down = round((double)clean->height / plane_height(clean, plane));
        const double reach = plane == 3 ? -1 : 1.3 * disc.radius + 8 + across + down;
        for (int y = 0; y < plane_height(clean, plane); y++)
            for (int x = 0; x < plane_width(clean, plane); x++)
                if (hypot(x * across - disc.x, y * down - disc.y) > reach &&
                    sample_at(result, plane, x, y) != sample_at(dusty, plane, x, y))
                    fail_msg("%d,%d has changed in %s", x, y, av_get_pix_fmt_name(clean->format));
    }
}

static void check_still(Device *device, const char *chain, const Take *take, Disc disc, bool goes)
{
    AVFrame *frames[3] = {film(take)};
    frames[1] = with_disc(frames[0], disc);
    frames[2] = filter_frame(device, chain, frames[1]);
    if (goes)
        assert_repaired(frames[0], frames[1], frames[2], disc);
    else
        assert_frames_equal(frames[2], frames[1]);
    free_frames(frames, 3);
}

static void specks_go_from_stills(void **state)
{
    (void)state;
    seed_random(1);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(COUNT(formats)); round++) {
            const Take take = {
                formats[round],         random_between(30, is_simulated() ? 40 : 140),
                random_between(30, 50), .is_interlaced = round == 3,
                .scene = round,         .contrast = 2};
            const Disc disc = {random_between(12, take.width - 13),
                               random_between(0, take.height - 1), random_between(20, 45) / 10.0,
                               round % 2 ? DARK : BRIGHT};
            check_still(device, "retouch", &take, disc, true);
        }
    }
}

static void options_choose_the_specks(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    const Take take = {AV_PIX_FMT_YUV420P, 190, 171, .contrast = 1};
    FOR_EACH_DEVICE (device) {
        check_still(device, "retouch=polarity=dark", &take, (Disc){50, 60, 3, DARK}, true);
        check_still(device, "retouch=polarity=dark", &take, (Disc){50, 60, 3, BRIGHT}, false);
        check_still(device, "retouch=polarity=bright", &take, (Disc){50, 60, 3, DARK}, false);
        check_still(device, "retouch=2", &take, (Disc){50, 60, 4, DARK}, false);
        check_still(device, "retouch", &take, (Disc){90, 80, 12, DARK}, false);
        check_still(device, "retouch=12", &take, (Disc){90, 80, 12, DARK}, true);
        check_still(device, "retouch=31", &take, (Disc){90, 80, 31, BRIGHT}, true);
        check_still(device, "retouch", &take, (Disc){50, 60, 3, 122}, false);
        check_still(device, "retouch=strength=3", &take, (Disc){50, 60, 3, 122}, true);
    }
}

// Two lines of strokes, with a full stop after each, and a speck in the margin.
static void full_stops_stay(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    AVFrame *page = film(&(Take){AV_PIX_FMT_GRAY8, 170, 60, .noise = 1});
    for (int line = 0; line < 2; line++) {
        for (int i = 0; i < 5 * 14; i++)
            paint_disc(page, (Disc){10 + 9 * (i % 5), 8 + 30 * line + i / 5, 1.2, DARK});
        paint_disc(page, (Disc){55 + 3 * line, 20 + 30 * line, 1.5 + line, DARK});
    }
    const Disc speck = {150, 30, 2.5, DARK};
    AVFrame *frames[3] = {page, with_disc(page, speck)};
    frames[2] = filter_frame(test_device(0), "retouch", frames[1]);
    assert_repaired(page, frames[1], frames[2], speck);
    free_frames(frames, 3);
}

static void show_paints_the_speck_and_one_pixel_more(void **state)
{
    (void)state;
    seed_random(2);
    FOR_EACH_DEVICE (device) {
        for (int round = 0; round < rounds(5); round++) {
            AVFrame *frame = film(&(Take){AV_PIX_FMT_GBRP, 70, 33, .contrast = 1});
            paint_disc(frame, (Disc){random_between(12, 57), random_between(6, 26), 1 + 0.9 * round,
                                     DARK});
            AVFrame *result = filter_frame(device, "retouch=show=1", frame);
            for (int i = 0; i < frame->width * frame->height; i++) {
                const int x = i % frame->width;
                const int y = i / frame->width;
                bool is_marked = false;
                for (int j = 0; j < 9; j++)
                    is_marked |= sample_at(frame, 0, x + j % 3 - 1, y + j / 3 - 1) == DARK;
                for (int plane = 0; plane < 3; plane++)
                    assert_int_equal(sample_at(result, plane, x, y),
                                     is_marked ? 255 * (plane == 2)
                                               : sample_at(frame, plane, x, y));
            }
            av_frame_free(&frame);
            av_frame_free(&result);
        }
    }
}

// A letter is a frame of film, and its case its scene. A star moves with the landscape and must
// stay; each frame has one speck, like it in all else, that must go.
static void check_clip(Device *device, Take take, const char *clip)
{
    const int count = (int)strlen(clip);
    AVFrame *clean[MOST_FRAMES];
    AVFrame *dusty[MOST_FRAMES] = {0};
    AVFrame *results[MOST_FRAMES];
    Disc discs[MOST_FRAMES];
    for (int i = 0; i < count; i++) {
        const int step = clip[i] % 32;
        take.scene = clip[i] >= 'a';
        take.x = 2 * step;
        clean[i] = i && clip[i] == clip[i - 1] ? copy_of(clean[i - 1]) : film(&take);
        paint_disc(clean[i], (Disc){take.width / 2 - 2 * step, 6, 2.5, BRIGHT});
        discs[i] = (Disc){8 + step * 23 % (take.width - 16), take.height - 8, 2.5 + step % 2,
                          step % 2 ? DARK : BRIGHT};
        dusty[i] = with_disc(clean[i], discs[i]);
    }
    filter_frames(device, "retouch", dusty, count, results);
    for (int i = 0; i < count; i++)
        assert_repaired(clean[i], dusty[i], results[i], discs[i]);
    free_frames(clean, count);
    free_frames(dusty, count);
    free_frames(results, count);
}

static void specks_go_from_video_and_stars_stay(void **state)
{
    (void)state;
    seed_random(3);
    FOR_EACH_DEVICE (device) {
        check_clip(device, (Take){AV_PIX_FMT_YUV420P, 66, 33, .contrast = 20}, "AB");
        if (is_simulated())
            return;
        check_clip(device, (Take){AV_PIX_FMT_GRAY8, 150, 81, .contrast = 35}, "AAABBCCCD");
        check_clip(device, (Take){AV_PIX_FMT_GBRAP16, 131, 90, .contrast = 35}, "ABCdef");
        check_clip(device, (Take){AV_PIX_FMT_YUV422P16, 141, 75, true, .contrast = 25}, "ABCD");
        check_clip(device, (Take){AV_PIX_FMT_YUV420P, 200, 111, .contrast = 20, .noise = 5},
                   "ABBCD");
    }
}

static void a_ball_in_flight_stays(void **state)
{
    (void)state;
    if (is_simulated())
        skip();
    AVFrame *frames[5];
    AVFrame *results[5];
    FOR_EACH_DEVICE (device) {
        for (int i = 0; i < COUNT(frames); i++) {
            frames[i] = film(&(Take){AV_PIX_FMT_GRAY8, 220, 90, .contrast = 20, .noise = 1});
            paint_disc(frames[i], (Disc){70 + 17 * i, 35 + 5 * i, 4, BRIGHT});
        }
        filter_frames(device, "retouch", frames, COUNT(frames), results);
        for (int i = 0; i < COUNT(frames); i++)
            assert_frames_equal(results[i], frames[i]);
        free_frames(frames, COUNT(frames));
        free_frames(results, COUNT(frames));
    }
}

// The order of the seeds differs from run to run.
static void any_frames_give_one_result(void **state)
{
    (void)state;
    seed_random(4);
    for (int round = 0; round < rounds(8); round++) {
        AVFrame *frames[3] = {
            random_planar_frame(8, is_simulated() ? 12 : 70, is_simulated() ? 12 : 50)};
        AVFrame *results[2][3];
        const int count = is_simulated() ? 1 : 3;
        for (int i = 1; i < count; i++)
            frames[i] = with_disc(frames[0],
                                  (Disc){random_between(0, 40), random_between(0, 30), 3, BRIGHT});
        FOR_EACH_DEVICE (device) {
            for (int run = 0; run < 2; run++)
                filter_frames(device, "retouch=20:4", frames, count, results[run]);
            for (int i = 0; i < count; i++)
                assert_frames_equal(results[0][i], results[1][i]);
            free_frames(results[0], count);
            free_frames(results[1], count);
        }
        free_frames(frames, count);
    }
}

int run_retouch_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(specks_go_from_stills),
        cmocka_unit_test(options_choose_the_specks),
        cmocka_unit_test(full_stops_stay),
        cmocka_unit_test(show_paints_the_speck_and_one_pixel_more),
        cmocka_unit_test(specks_go_from_video_and_stars_stay),
        cmocka_unit_test(a_ball_in_flight_stays),
        cmocka_unit_test(any_frames_give_one_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
