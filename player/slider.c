#include "slider.h"

#include <math.h>

enum {
    EVEN_SPAN = 16,   // in knees: a range up to this is laid out evenly
    MOST_SPAN = 1024, // in knees, or in ones: libavfilter's ranges may be as wide as their type
    KEY_STEPS = 40,
    POINTER_STEPS = 120,
};

typedef struct Scale {
    double low, high;
    double knee; // beyond it values grow by factors; 0 for never
} Scale;

static Scale scale_of(const BurnishOptionInfo *option)
{
    const double usual = fabs(option->default_number);
    const double knee = usual > 0 && usual < MOST_SPAN ? usual : 1;
    const double most = fmax(knee, 1) * MOST_SPAN;
    const Scale scale = {fmax(option->min, fmin(option->max, 0) - most),
                         fmin(option->max, fmax(option->min, 0) + most), knee};
    return scale.high - scale.low > EVEN_SPAN * knee ? scale : (Scale){scale.low, scale.high, 0};
}

static double bend(Scale scale, double value)
{
    return scale.knee > 0 ? asinh(value / scale.knee) : value;
}

static double length_of(Scale scale)
{
    return bend(scale, scale.high) - bend(scale, scale.low);
}

// 1, 2 or 5 times a power of ten, that would cross the slider in about `steps` near that value.
static double round_step(const BurnishOptionInfo *option, double value, int steps)
{
    const Scale scale = scale_of(option);
    const double step = length_of(scale) / steps * (scale.knee > 0 ? hypot(value, scale.knee) : 1);
    if (step <= 0 || (option->type != BURNISH_OPTION_REAL && step < 1))
        return 1;
    const double power = pow(10, floor(log10(step)));
    if (step >= 5 * power)
        return 5 * power;
    return step >= 2 * power ? 2 * power : power;
}

// Aliases share a number, and count once.
static int choices_below(const BurnishOptionInfo *option, double value)
{
    int count = 0;
    for (int i = 0; i < option->choice_count; i++) {
        const double number = option->choices[i].number;
        bool is_alias = false;
        for (int j = 0; j < i; j++)
            is_alias |= option->choices[j].number == number;
        count += number < value && !is_alias;
    }
    return count;
}

static double choice_at(const BurnishOptionInfo *option, int rank)
{
    for (int i = 0; i < option->choice_count; i++)
        if (choices_below(option, option->choices[i].number) == rank)
            return option->choices[i].number;
    return option->number;
}

double slider_share(const BurnishOptionInfo *option, double value)
{
    const Scale scale = scale_of(option);
    const double share =
        option->type == BURNISH_OPTION_CHOICE
            ? choices_below(option, value) / (choices_below(option, INFINITY) - 1.0)
            : (bend(scale, value) - bend(scale, scale.low)) / length_of(scale);
    return share > 0 ? fmin(share, 1) : 0;
}

double slider_value(const BurnishOptionInfo *option, double share)
{
    const Scale scale = scale_of(option);
    share = av_clipd(share, 0, 1);
    if (option->type == BURNISH_OPTION_CHOICE)
        return choice_at(option, (int)lround(share * (choices_below(option, INFINITY) - 1)));
    if (share == 0 || share == 1)
        return share == 0 ? scale.low : scale.high;
    const double bent = bend(scale, scale.low) + share * length_of(scale);
    const double value = scale.knee > 0 ? sinh(bent) * scale.knee : bent;
    const double step = round_step(option, value, POINTER_STEPS);
    return av_clipd(round(value / step) * step + 0.0, option->min, option->max);
}

double slider_step(const BurnishOptionInfo *option, int direction, bool is_fine)
{
    if (option->type == BURNISH_OPTION_CHOICE)
        return choice_at(option, choices_below(option, option->number) + direction);
    const double step = round_step(option, option->number, is_fine ? 10 * KEY_STEPS : KEY_STEPS);
    const double steps = floor(direction * option->number / step + 1e-3) + 1;
    return av_clipd(direction * steps * step + 0.0, option->min, option->max);
}
