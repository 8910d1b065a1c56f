#include "support.h"

#include "iir/recursion.h"

#include <libavutil/bprint.h>
#include <math.h>

typedef struct Case {
    Coefficients b, a;
    int depth, directions;
} Case;

static double uniform(double low, double high)
{
    return low + (high - low) * random_between(0, 1000000) / 1e6;
}

static Coefficients product(const Coefficients *p, const Coefficients *q)
{
    Coefficients result = {p->rows + q->rows - 1, p->columns + q->columns - 1, {{0}}};
    for (int i = 0; i < p->rows * p->columns; i++)
        for (int j = 0; j < q->rows * q->columns; j++)
            result.at[i / p->columns + j / q->columns][i % p->columns + j % q->columns] +=
                p->at[i / p->columns][i % p->columns] * q->at[j / q->columns][j % q->columns];
    return result;
}

// Stable, since the feedback adds up to `reach` at most, and not separable.
static Coefficients random_feedback(int rows, int columns, double reach, bool smooths)
{
    Coefficients a = {rows, columns, {{0}}};
    for (int i = 1; i < rows * columns; i++)
        a.at[i / columns][i % columns] = uniform(-1, smooths ? -0.01 : 1);
    const double scale = reach / coefficients_magnitude(&a);
    for (int i = 1; i < rows * columns; i++)
        a.at[i / columns][i % columns] *= scale;
    a.at[0][0] = 1;
    return a;
}

// A pair of poles for each axis.
static Coefficients resonant_feedback(double radius, double angle)
{
    const Coefficients across = {1, 3, {{1, -2 * radius * cos(angle), radius * radius}}};
    const Coefficients down = {3, 1, {{1}, {-2 * radius * cos(angle / 2)}, {radius * radius}}};
    return product(&across, &down);
}

// With a gain below 1 for flat pictures, so that few results are clamped.
static Case make_case(Coefficients a, int rows, int columns, int depth, int directions)
{
    Case made = {{rows, columns, {{0}}}, a, depth, directions};
    for (int i = 0; i < rows * columns; i++)
        made.b.at[i / columns][i % columns] = uniform(i ? -0.3 : 0.5, 1);
    const double scale = uniform(0.6, 1) * coefficients_sum(&a) / coefficients_sum(&made.b);
    for (int i = 0; i < rows * columns; i++)
        made.b.at[i / columns][i % columns] *= scale;
    return made;
}

// Results above the first row and left of the first column equal those on them. So the result at
// `at` may be among its own terms.
static double solve(const Coefficients *a, const double *results, int at, int width, double sum)
{
    double own = 0;
    for (int i = 0; i < a->rows; i++) {
        for (int j = 0; j < a->columns; j++) {
            const int from = FFMAX(at / width - i, 0) * width + FFMAX(at % width - j, 0);
            if (from == at)
                own += a->at[i][j];
            else
                sum -= a->at[i][j] * results[from];
        }
    }
    return sum / own;
}

static void add_direction(const PlaneView *view, const Case *filter, int direction, double *sums)
{
    const int width = view->width;
    const int right = direction & 1 ? -1 : 1;
    const int down = direction & 2 ? -1 : 1;
    double *results = test_malloc((size_t)width * (size_t)view->height * sizeof *results);
    for (int at = 0; at < width * view->height; at++) {
        const int x = right < 0 ? width - 1 - at % width : at % width;
        const int y = down < 0 ? view->height - 1 - at / width : at / width;
        double sum = 0;
        for (int i = 0; i < filter->b.rows; i++)
            for (int j = 0; j < filter->b.columns; j++)
                sum += filter->b.at[i][j] * view_at(view, x - right * j, y - down * i);
        results[at] = solve(&filter->a, results, at, width, sum);
        sums[y * width + x] += results[at] / filter->directions;
    }
    test_free(results);
}

static void reference(const PlaneView *view, const void *settings, double *expected)
{
    const Case *filter = settings;
    memset(expected, 0, (size_t)view->width * (size_t)view->height * sizeof *expected);
    for (int direction = 0; direction < filter->directions; direction++)
        add_direction(view, filter, direction, expected);
    for (int i = 0; i < view->width * view->height; i++)
        expected[i] = av_clipd(expected[i], 0, (1 << filter->depth) - 1);
}

// Scaled, since a[0][0] need not be 1.
static void print_coefficients(AVBPrint *text, const Coefficients *coefficients)
{
    for (int i = 0; i < coefficients->rows; i++)
        for (int j = 0; j < coefficients->columns; j++)
            av_bprintf(text, "%s%.17g", j ? " " : i ? "|" : "", -2 * coefficients->at[i][j]);
    av_bprintf(text, ":");
}

static AVBPrint *print_chain(AVBPrint *chain, const Case *filter, int planes)
{
    av_bprint_init(chain, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(chain, "iir=");
    print_coefficients(chain, &filter->b);
    print_coefficients(chain, &filter->a);
    av_bprintf(chain, "%d:%d", filter->directions, planes);
    return chain;
}

static void check_frame(Case filter, AVFrame *frame, int planes, double tolerance)
{
    AVBPrint chain;
    print_chain(&chain, &filter, planes);
    FOR_EACH_DEVICE (device)
        check_filter(device, chain.str, frame, planes, reference, &filter, tolerance);
    av_bprint_finalize(&chain, NULL);
    av_frame_free(&frame);
}

static void check(Case filter, int most_width, int most_height)
{
    const int planes = random_planes() & 7;
    check_frame(filter, random_planar_frame(filter.depth, most_width, most_height), planes,
                1 << FFMAX(0, filter.depth - 10));
}

// Each shape and depth is a program of its own, so there are few.
static void quick_recursions_are_within_a_level(void **state)
{
    (void)state;
    seed_random(1);
    for (int round = 0; round < rounds(9); round++) {
        const Coefficients a = round % 3 ? random_feedback(3, 3, uniform(0.2, 0.7), round % 2)
                                         : resonant_feedback(uniform(0.1, 0.4), uniform(0, M_PI));
        check(make_case(a, 2, 3, 8, 1), 700, 200);
    }
    for (int round = 0; round < rounds(4); round++)
        check(make_case(random_feedback(5, 5, 0.4, round % 2), 9, 1, 16, 4), 300, 60);
}

static void slow_recursions_are_within_a_level(void **state)
{
    (void)state;
    seed_random(2);
    for (int round = 0; round < 6 && !is_simulated(); round++) {
        const Coefficients a = round % 2 ? random_feedback(3, 3, 0.9995, true)
                                         : resonant_feedback(0.997, uniform(0.002, 0.05));
        check(make_case(a, 1, 9, 10, 4), 1200, 150);
    }
    const Case across_strips =
        make_case(random_feedback(3, 3, 0.9995, true), 1, 9, 10, is_simulated() ? 1 : 4);
    check_frame(across_strips,
                random_frame(AV_PIX_FMT_GRAY10, is_simulated() ? 1031 : 2101,
                             is_simulated() ? 2 : 301, PATTERN_BLOCKS),
                7, 1);
}

static void flat_frames_stay_as_they_are(void **state)
{
    (void)state;
    seed_random(3);
    for (int round = 0; round < rounds(4); round++) {
        Case filter = {{2, 3, {{0}, {0, 0, 0.3}}}, random_feedback(3, 3, 0.7, true), 8, 1};
        check_frame(filter, random_frame(AV_PIX_FMT_GRAY8, 270, 30, PATTERN_FLAT), 7, 1e-6);
    }
}

static void assert_refused(const char *chain, const char *reason)
{
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    if (burnish_chain_check(chain, &observer) != AVERROR(EINVAL) || !strstr(record.message, reason))
        fail_msg("%s: '%s', not '%s'", chain, record.message, reason);
}

static void mistakes_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"iir=1:1 -1", "unstable"},
        {"iir=1:1|1", "unstable"},
        {"iir=1:1 -0.3|-0.7", "unstable"},
        {"iir=1:1 0.6|-0.6", "unstable"}, // though each axis alone is stable
        {"iir=1:1 -2.5 1.56", "unstable"},
        {"iir=1:1 0|0 1.001", "unstable"},
        {"iir=1:0 1", "first number"},
        {"iir=1:1 0 0 0 0 0.1", "5x5"},
        {"iir=1|1|1|1|1|1|1|1|1|1", "9x9"},
        {"iir=1 x", "not 'x'"},
        {"iir=nan", "not 'nan'"},
        {"iir=b=|", "no numbers"},
        {"iir=directions=2", "1 or 4"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void stability_is_decided_close_to_the_edge(void **state)
{
    (void)state;
    seed_random(4);
    for (int round = 0; round < 60; round++) {
        const double radius = 1 - pow(10, uniform(-4, -1));
        const double gain = 1 + (round % 2 ? 1 : -1) * pow(10, uniform(-6, -1));
        const double pole = -2 * radius * cos(uniform(0.1, 3));
        const double band = gain * (1 - radius * radius) / 2;
        // Each row of the result takes a narrow band of the row above, `gain` times.
        const Coefficients a = {2, 3, {{1, pole, radius * radius}, {-band, 0, band}}};
        const Coefficients other = random_feedback(3, 3, 0.8, false);
        const Coefficients both = product(&a, &other);
        assert_int_equal(feedback_is_stable(&a), gain < 1);
        assert_int_equal(feedback_is_stable(&both), gain < 1);
    }
}

static void memory_bounds_hold_and_are_tight(void **state)
{
    (void)state;
    const Coefficients a = {2, 2, {{1, 0.9}, {-0.5, -0.45}}};
    static Memory memory;
    assert_int_equal(feedback_memory(&a, &memory), 0);
    for (int i = 0; i < 100; i++) {
        assert_float_equal((memory.beyond[0][i] / (20 * pow(0.9, i))), 1, 1e-3);
        assert_true(memory.beyond[1][i] >= 19.999 * pow(0.5, i));
    }
    assert_int_equal(feedback_memory(&(Coefficients){1, 2, {{1, -0.99999}}}, &memory), 0);
    assert_true(memory.whole > 99999 && memory.beyond[0][LONGEST_MEMORY - 1] > 98000);
}

int run_iir_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_recursions_are_within_a_level),
        cmocka_unit_test(slow_recursions_are_within_a_level),
        cmocka_unit_test(flat_frames_stay_as_they_are),
        cmocka_unit_test(mistakes_are_refused_by_name),
        cmocka_unit_test(stability_is_decided_close_to_the_edge),
        cmocka_unit_test(memory_bounds_hold_and_are_tight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
