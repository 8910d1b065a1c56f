#include "footage.h"

#include "ffmpeg_compat.h"

#include <math.h>

// In 8-bit levels. A pattern returns the level that it turns `level` into.
typedef struct Marks Marks;
struct Marks {
    double (*pattern)(const Marks *marks, int x, int y, double level);
    double across, down, amplitude; // turns a pixel, and levels
};

typedef struct Shot {
    bool is_colour, is_interlaced;
    int width, height;
} Shot;

// From 0 to 1.
static double grain(int x, int y)
{
    const uint32_t mixed = ((uint32_t)x * 0x9e3779b1) ^ ((uint32_t)y * 0x85ebca77);
    return (mixed ^ mixed >> 15) * 0x2c1b3c6dU / 0x1p32;
}

// Shading, discs with sharp outlines, and fine grain.
static double scene(int x, int y)
{
    double level = 70 + 0.4 * (x + y) / (1 + (x + y) / 150.0) + grain(x, y);
    for (int i = 1; i < 8; i++)
        if (hypot(x - i * i * 37 % 190, y - i * i * 23 % 130) < 6 + 4 * i)
            level += i % 2 ? 18 : -14;
    return level;
}

static double sine(const Marks *marks, int x, int y, double level)
{
    return level + marks->amplitude * cos(2 * M_PI * (marks->across * x + marks->down * y) + 1);
}

static double herringbone(const Marks *marks, int x, int y, double level)
{
    const Marks row = {sine, marks->across + 0.002 * sin(y / 9.0), 0, marks->amplitude};
    return sine(&row, x + y * y * 13 % 97, 0, level);
}

// Round dots that grow with the darkness, as a scanner's lens leaves them.
static double screen(const Marks *marks, int x, int y, double level)
{
    const double dots = cos(2 * M_PI * (marks->across * x + marks->down * y)) +
                        cos(2 * M_PI * (marks->down * x - marks->across * y));
    return level +
           marks->amplitude * (tanh(dots + (level - 128) / 60) - 0.6 * tanh((level - 128) / 60));
}

static double lines(const Marks *marks, int x, int y, double level)
{
    const double ruling = sine(&(Marks){sine, marks->across, marks->down, 2}, x, y, 0);
    const double cover = marks->amplitude * tanh(ruling + (level - 128) / 30);
    return marks->amplitude > 0 ? 128 + cover : level;
}

static double mortar(const Marks *marks, int x, int y, double level)
{
    return level +
           (fmod((x + 0.0004 * x * x + 0.03 * y) * marks->across, 1) < 0.15 ? marks->amplitude : 0);
}

static double tiled_floor(const Marks *marks, int x, int y, double level)
{
    const double checks = sin(2 * M_PI * marks->across * (x + 0.0003 * x * x + 3 * sin(y / 13.0))) *
                          sin(2 * M_PI * marks->down * (y + 0.0003 * y * y + 3 * sin(x / 17.0)));
    return level + marks->amplitude * tanh(3 * checks);
}

static double checked_shirt(const Marks *marks, int x, int y, double level)
{
    return hypot(x - 130, y - 100) < 30 ? tiled_floor(marks, x, y, 128) : level;
}

// Strokes of random letters, between two heavier rows.
static double print(const Marks *marks, int x, int y, double level)
{
    if (marks->across > 0)
        FFSWAP(int, x, y);
    const int pitch = (int)lrint(1 / (marks->across + marks->down));
    const int row = y % pitch;
    const double cover = row == 0 || row == 5 ? 0.7 : row < 5 ? 0.3 : 0;
    return level + (grain(x / 2, y / pitch) < cover ? 0 : marks->amplitude);
}

static double sine_on_print(const Marks *marks, int x, int y, double level)
{
    return sine(marks, x, y, print(&(Marks){print, 0, 1 / 15.0, 80}, x, y, level));
}

// Over level streaks, as of ripples, which raise the spectrum around it.
static double sine_on_streaks(const Marks *marks, int x, int y, double level)
{
    const double blend = (1 - cos(M_PI * (x % 16) / 16)) / 2;
    level += 20 * (grain(x / 16, y) * (1 - blend) + grain(x / 16 + 1, y) * blend);
    return sine(marks, x, y, level);
}

static double sine_on_stars(const Marks *marks, int x, int y, double level)
{
    return sine(marks, x, y, level + 90 * (grain(x / 2, y / 2) < 0.003));
}

static double sine_on_black_and_white(const Marks *marks, int x, int y, double level)
{
    return sine(marks, x, y, x < 30 ? 0 : x > 170 ? 255 : level);
}

// Every pairing of traversal and depth is a long compile. So each traversal takes one depth, and a
// CPU leaves the GPU's traversal to the simulator.
static bool is_left_out(const Device *device)
{
    return test_device(0)->wide && !device->wide;
}

static AVFrame *shoot(const Device *device, Shot shot, const Marks *marks)
{
    static const enum AVPixelFormat formats[2][2] = {{AV_PIX_FMT_GRAY12, AV_PIX_FMT_GBRAP12},
                                                     {AV_PIX_FMT_GRAY8, AV_PIX_FMT_YUVA444P}};
    const bool is_shallow = device == test_device(0) && !is_simulated();
    AVFrame *frame =
        random_frame(formats[is_shallow][shot.is_colour], shot.width, shot.height, PATTERN_FLAT);
    if (shot.is_interlaced)
        frame_set_field_order(frame, AV_FIELD_TT);
    for (int y = 0; y < shot.height; y++)
        for (int x = 0; x < shot.width; x++) {
            const double clean = scene(x, y);
            const double level = marks ? marks->pattern(marks, x, y, clean) : clean;
            const int code =
                (int)av_clip_uintp2((int)lrint(ldexp(level, depth_of(frame) - 8)), depth_of(frame));
            for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++)
                set_sample(frame, plane, x, y, code);
        }
    return frame;
}

static void check_removal(Shot shot, const Marks *marks, double least_db)
{
    FOR_EACH_DEVICE (device) {
        if (is_left_out(device))
            continue;
        AVFrame *frames[3] = {shoot(device, shot, &(Marks){.pattern = marks->pattern}),
                              shoot(device, shot, marks)};
        frames[2] = filter_frame(device, "descreen", frames[1]);
        for (int plane = 0; plane < (shot.is_colour ? 3 : 1); plane++) {
            const double gain = 10 * log10(plane_error(frames[1], frames[0], plane) /
                                           plane_error(frames[2], frames[0], plane));
            if (!(gain >= least_db))
                fail_msg("%g, %g on %dx%d (wide %d, ptx %d): %.1f dB", marks->across, marks->down,
                         shot.width, shot.height, device->wide, device->ptx, gain);
        }
        if (shot.is_colour)
            assert_true(plane_error(frames[1], frames[2], 3) == 0);
        free_frames(frames, COUNT(frames));
    }
}

static void check_unchanged(const char *chain, Shot shot, const Marks *marks)
{
    FOR_EACH_DEVICE (device) {
        if (is_left_out(device))
            continue;
        AVFrame *frames[2] = {shoot(device, shot, marks)};
        frames[1] = filter_frame(device, chain, frames[0]);
        assert_frames_equal(frames[0], frames[1]);
        free_frames(frames, COUNT(frames));
    }
}

static void start(unsigned seed)
{
    if (is_simulated())
        skip();
    seed_random(seed);
}

static void sines_lose_20_db(void **state)
{
    (void)state;
    start(1);
    for (int round = 0; round < 24; round++) {
        const double frequency = 0.03 * pow(15, random_between(0, 1000) / 1000.0);
        const double angle = M_PI * random_between(0, 179) / 180;
        const Shot shot = {round % 8 == 0, round % 8 == 4, random_between(130, 290),
                           random_between(130, 200)};
        check_removal(shot, &(Marks){sine, frequency * cos(angle), frequency * sin(angle), 12}, 20);
    }
    for (int i = 1; i < 4; i++)
        check_removal((Shot){.width = 101, .height = 67},
                      &(Marks){sine, i & 1 ? 0.5 : 0, i & 2 ? 0.5 : 0, 24}, 20);
}

static void a_sine_of_few_periods_goes(void **state)
{
    (void)state;
    seed_random(7);
    check_removal((Shot){.width = 33, .height = 33}, &(Marks){sine, 0.09, 0.07, 12}, 20);
}

static void a_sine_on_a_busy_spectrum_gets_no_notch(void **state)
{
    (void)state;
    start(8);
    check_removal((Shot){.width = 250, .height = 200}, &(Marks){sine_on_streaks, 0.002, 0.3, 7},
                  20);
}

static void a_clipped_sine_leaves_no_imprint(void **state)
{
    (void)state;
    start(9);
    check_removal((Shot){.width = 200, .height = 120},
                  &(Marks){sine_on_black_and_white, 0.2, 0.13, 14}, 20);
}

static void sines_go_on_from_tile_to_tile(void **state)
{
    (void)state;
    start(2);
    check_removal((Shot){.width = 2101, .height = 40}, &(Marks){sine, 0.3137, -0.21, 12}, 20);
    check_removal((Shot){.width = 45, .height = 2101}, &(Marks){sine, 0.19, 0.1371, 12}, 20);
    check_removal((Shot){.width = 2101, .height = 40}, &(Marks){sine, 0.0071, 0, 12}, 20);
}

static void herringbone_loses_20_db(void **state)
{
    (void)state;
    seed_random(3);
    const Shot shot = {.width = is_simulated() ? 128 : 330, .height = is_simulated() ? 32 : 90};
    for (int i = 0; i < (is_simulated() ? 1 : 3); i++)
        check_removal(shot, &(Marks){herringbone, 0.21 + 0.07 * i, 0, 14},
                      is_simulated() ? 10 : 20);
}

static void printed_screens_go(void **state)
{
    (void)state;
    seed_random(4);
    const Marks marks = {screen, 0.17, 0.14, 60};
    check_removal((Shot){.width = 32, .height = 32}, &marks, 10);
    if (is_simulated())
        return;
    check_removal((Shot){.width = 190, .height = 151}, &marks, 17);
    check_removal((Shot){.width = 190, .height = 151}, &(Marks){lines, 0.17, 0.14, 100}, 15);
    check_removal((Shot){.width = 1100, .height = 70}, &marks, 15);
    check_removal((Shot){.width = 70, .height = 1100}, &marks, 15);
}

static void clean_pictures_stay_as_they_are(void **state)
{
    (void)state;
    start(5);
    for (int round = 0; round < 12; round++)
        check_unchanged("descreen",
                        (Shot){round % 4 == 0, round % 3 == 0, random_side(300), random_side(200)},
                        NULL);
    check_unchanged("descreen", (Shot){.width = 400, .height = 150}, &(Marks){mortar, 0.03, 0, 50});
    // Shading, as of a sky above a lake.
    for (int swings = 2; swings < 4; swings++)
        check_unchanged("descreen", (Shot){.width = 128, .height = 72},
                        &(Marks){sine, 0, swings / 72.0, 12});
}

static void text_and_checked_clothes_are_no_screens(void **state)
{
    (void)state;
    start(10);
    const Shot shot = {.width = 260, .height = 200};
    check_unchanged("descreen", shot, &(Marks){print, 0, 1 / 15.0, 100});
    check_unchanged("descreen", shot, &(Marks){checked_shirt, 0.11, 0.11, 90});
    check_unchanged("descreen", shot, &(Marks){tiled_floor, 0.035, 0.035, 60});
    check_removal(shot, &(Marks){sine_on_print, 0.31, 0.17, 12}, 20);
}

static void small_print_is_no_interference(void **state)
{
    (void)state;
    start(11);
    const Shot shot = {.width = 260, .height = 200};
    for (int pitch = 9; pitch < 12; pitch++) {
        check_unchanged("descreen", shot, &(Marks){print, 0, 1.0 / pitch, 100});
        check_unchanged("descreen", shot, &(Marks){print, 1.0 / pitch, 0, 100});
    }
    check_removal(shot, &(Marks){sine_on_print, 0.31, 0.17, 40}, 20);
    check_removal(shot, &(Marks){sine_on_stars, 0.03, 0.04, 8}, 20);
}

static void options_limit_what_goes(void **state)
{
    (void)state;
    start(6);
    const Shot shot = {.width = 150, .height = 100};
    check_unchanged("descreen=period=8", shot, &(Marks){sine, 0.07, 0.06, 12});
    check_unchanged("descreen=threshold=40", shot, &(Marks){sine, 0.27, 0.16, 1});
    check_unchanged("descreen=planes=6", shot, &(Marks){sine, 0.27, 0.16, 12});
}

int run_descreen_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sines_lose_20_db),
        cmocka_unit_test(a_sine_of_few_periods_goes),
        cmocka_unit_test(a_sine_on_a_busy_spectrum_gets_no_notch),
        cmocka_unit_test(a_clipped_sine_leaves_no_imprint),
        cmocka_unit_test(sines_go_on_from_tile_to_tile),
        cmocka_unit_test(herringbone_loses_20_db),
        cmocka_unit_test(printed_screens_go),
        cmocka_unit_test(clean_pictures_stay_as_they_are),
        cmocka_unit_test(text_and_checked_clothes_are_no_screens),
        cmocka_unit_test(small_print_is_no_interference),
        cmocka_unit_test(options_limit_what_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
