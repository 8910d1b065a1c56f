#include "colour/recolour.h"
#include "histogram/tone.h"

#include <libavutil/cpu.h>
#include <math.h>

extern const char eq_cl[];

static const ProgramSource source = RECOLOUR_SOURCE("eq", eq_cl);

// In the order of the options.
enum {
    CONTRAST,
    BRIGHTNESS,
    SATURATION,
    GAMMA,
    GAMMA_R,
    GAMMA_G,
    GAMMA_B,
    GAMMA_WEIGHT,
    SETTINGS
};

typedef struct EqOptions {
    OptionsHeader header;
    char *texts[SETTINGS];
    int per_frame;
    double values[SETTINGS]; // for the first frame
} EqOptions;

#define SETTING(index, name, value, min, max, help)                                                \
    FILTER_OPTION(EqOptions, texts[index], name, STRING, {.str = (value)}, min, max, help)

static const AVOption options[] = {
    SETTING(CONTRAST, "contrast", "1", -1000, 1000,
            "gain about mid-gray; below 0 gives a negative"),
    SETTING(BRIGHTNESS, "brightness", "0", -1, 1, "added, as a share of all codes"),
    SETTING(SATURATION, "saturation", "1", 0, 3, "gain of colour; 0 leaves gray"),
    SETTING(GAMMA, "gamma", "1", 0.1, 10, "above 1 lifts shadows and middle tones"),
    SETTING(GAMMA_R, "gamma_r", "1", 0.1, 10, "above 1 tints towards red"),
    SETTING(GAMMA_G, "gamma_g", "1", 0.1, 10, "above 1 tints towards green"),
    SETTING(GAMMA_B, "gamma_b", "1", 0.1, 10, "above 1 tints towards blue"),
    SETTING(GAMMA_WEIGHT, "gamma_weight", "1", 0, 1, "how much of the gammas' effect is kept"),
    CHOICE_OPTION(EqOptions, per_frame, "eval", "eval", 1,
                  "whether expressions of t and n are worked out once, or for each frame"),
    CHOICE("eval", "init", 0),
    CHOICE("eval", "frame", 1),
    {0},
};

static int evaluate(const char *text, double time, int64_t number, double *value)
{
    AVExpr *expression = NULL;
    const int status = av_expr_parse(&expression, text, (const char *[]){"t", "n", NULL}, NULL,
                                     NULL, NULL, NULL, 0, NULL);
    if (status >= 0)
        *value = av_expr_eval(expression, (const double[]){time, (double)number}, NULL);
    av_expr_free(expression);
    return status;
}

static int prepare(void *untyped, const BurnishObserver *observer)
{
    EqOptions *eq = untyped;
    for (int i = 0; i < SETTINGS; i++) {
        const AVOption *option = &options[i];
        const int status = evaluate(eq->texts[i], 0, 0, &eq->values[i]);
        if (status == AVERROR(ENOMEM))
            return report_no_memory(observer);
        const bool is_in_range = eq->values[i] >= option->min && eq->values[i] <= option->max;
        if (status < 0 || !(is_in_range || eq->per_frame))
            return report_error(observer, AVERROR(EINVAL),
                                "eq: %s takes a number from %g to %g, or with eval=frame an "
                                "expression of t and n; not '%s'",
                                option->name, option->min, option->max, eq->texts[i]);
    }
    return 0;
}

// An expression is kept within its option's range. Where it has no value, the default holds.
static double value_now(const EqOptions *eq, int index, const FilterFrames *frames)
{
    const AVOption *option = &options[index];
    double value = eq->values[index];
    const double time = frames->time_us == AV_NOPTS_VALUE ? NAN : (double)frames->time_us / 1e6;
    if (eq->per_frame)
        evaluate(eq->texts[index], time, frames->number, &value);
    if (isnan(value))
        evaluate(option->default_val.str, 0, 0, &value);
    return av_clipd(value, option->min, option->max);
}

// As eq.cl has them. `scale` is the code that stands for 1, and the kernel's input is `origin` of
// that below the code.
static cl_float4 curve_knobs(double gain, double offset, double gamma, double weight, double scale,
                             double origin)
{
    const double unit = (float)gamma != 1 ? 1 : scale;
    return (cl_float4){{(float)(gain * unit / scale),
                        (float)((0.5 + offset + gain * (origin - 0.5)) * unit),
                        (float)gamma != 1 ? (float)(1 / gamma) : 0, (float)weight}};
}

// A CPU looks 8-bit codes up faster than it works out a gamma, and with AVX-512 than anything.
static bool prefers_tables(const Pass *pass, const Recolouring *setup, const View *view)
{
    return pass_is_wide(pass) && view->planes->depth == 8 && !view->is_rgb &&
           (setup->knobs[0].s[2] > 0 || av_get_cpu_flags() & AV_CPU_FLAG_AVX512);
}

static void run_tables(Pass *pass, const Recolouring *setup, const FilterFrames *frames)
{
    static const ProgramSource tables_source = {"eq", {reals_cl, colour_cl, eq_cl}, NULL};
    const Plane tables = pass_scratch(pass, 256, 3, 8);
    const Kernel *kernel =
        pass_kernel(pass, &tables_source, NULL, "make_tables", "-DDEPTH=8 -DIS_RGB=0");
    pass_launch(pass, kernel, 1, 1, ARGS(ARG_PLANE(&tables), ARG(*setup)));
    for (int i = 0; i < picture_view(frames->input, 0, 1).count; i++) {
        const Plane table = plane_part(&tables, 0, i, 256, 1);
        apply_curve(pass, &table, &frames->input->planes[i], &frames->output->planes[i]);
    }
    filter_copy_others(pass, frames, COLOUR_PLANES);
}

static void run(Pass *pass, const void *eq, FilterFrames *frames)
{
    double now[SETTINGS];
    for (int i = 0; i < SETTINGS; i++)
        now[i] = value_now(eq, i, frames);
    const double gammas[3] = {now[GAMMA] * now[GAMMA_G], sqrt(now[GAMMA_B] / now[GAMMA_G]),
                              sqrt(now[GAMMA_R] / now[GAMMA_G])};
    const AVFrame *frame = frames->input->frame;
    const View view = picture_view(frames->input, 0, 1);
    const int codes = view.is_rgb ? 256 : 1 << frames->input->planes->depth;
    const int top = frame_is_full_range(frame) ? codes - 1 : codes / 256 * 255;
    Recolouring setup = {0};
    for (int plane = 0; plane < 3; plane++) {
        const int scale = plane ? codes : top;
        setup.knobs[plane] =
            curve_knobs(now[plane ? SATURATION : CONTRAST], plane ? 0 : now[BRIGHTNESS],
                        gammas[plane], now[GAMMA_WEIGHT], scale, plane && view.is_rgb ? 0.5 : 0);
        setup.knobs[3].s[plane] = (float)scale;
    }
    if (prefers_tables(pass, &setup, &view))
        run_tables(pass, &setup, frames);
    else
        recolour(pass, &source, &setup, NULL, frames);
}

const Filter eq_filter = {
    .name = "eq",
    .summary = "Set contrast, brightness, saturation and gamma",
    .example = "eq=contrast=1.2:saturation=1.3:gamma=1.1",
    .notes = "Unlike FFmpeg's it keeps every depth, keeps RGB as RGB, and rounds to nearest, so "
             "gray stays gray. A number out of range is refused. Expressions know t and n, but not "
             "r or pos.",
    .options = options,
    .options_size = sizeof(EqOptions),
    .prepare = prepare,
    .run = run,
};
