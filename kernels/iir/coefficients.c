#include "recursion.h"

#include <libavutil/common.h>
#include <libavutil/eval.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const double LARGEST = 1e9;

int coefficients_parse(Coefficients *coefficients, const char *text, int most_side,
                       const char *name, const BurnishObserver *observer)
{
    *coefficients = (Coefficients){.rows = 1, .columns = 1};
    bool is_empty = true;
    for (int row = 0, column = 0; *(text += strspn(text, BLANKS));) {
        if (*text == '|') {
            text++, row++, column = 0;
            continue;
        }
        const size_t length = strcspn(text, BLANKS "|");
        char *end = NULL;
        const double value = av_strtod(text, &end);
        if (end != text + length || !(fabs(value) <= LARGEST))
            return report_error(observer, AVERROR(EINVAL),
                                "iir: %s takes numbers up to %g, with spaces between them and '|' "
                                "between rows, not '%.*s'",
                                name, LARGEST, (int)FFMIN(length, 40), text);
        if (row >= most_side || column >= most_side)
            return report_error(observer, AVERROR(EINVAL),
                                "iir: %s is larger than %dx%d; split its rows with '|'", name,
                                most_side, most_side);
        coefficients->at[row][column++] = value;
        if (value != 0) {
            coefficients->rows = row + 1;
            coefficients->columns = FFMAX(coefficients->columns, column);
        }
        is_empty = false;
        text = end;
    }
    return is_empty ? report_error(observer, AVERROR(EINVAL), "iir: %s has no numbers", name) : 0;
}

static double add_up(const Coefficients *coefficients, bool absolute)
{
    double sum = 0;
    for (int i = 0; i < coefficients->rows; i++)
        for (int j = 0; j < coefficients->columns; j++)
            sum += absolute ? fabs(coefficients->at[i][j]) : coefficients->at[i][j];
    return sum;
}

double coefficients_sum(const Coefficients *coefficients)
{
    return add_up(coefficients, false);
}

double coefficients_magnitude(const Coefficients *coefficients)
{
    return add_up(coefficients, true);
}
