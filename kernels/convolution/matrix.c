#include "matrix.h"

#include <libavutil/eval.h>
#include <libavutil/mathematics.h>
#include <math.h>
#include <string.h>

#define SEPARATORS " |\t\r\n"

enum {
    MAX_LINE = 49
}; // FFmpeg's

static const double MAX_WEIGHT = 1e9;

static int parse_weights(Matrix *matrix, const char *text, const char *name,
                         const BurnishObserver *observer)
{
    int count = 0;
    while (*(text += strspn(text, SEPARATORS))) {
        const size_t length = strcspn(text, SEPARATORS);
        char *end = NULL;
        const double weight = av_strtod(text, &end);
        if (end != text + length || !(fabs(weight) <= MAX_WEIGHT))
            return report_error(observer, AVERROR(EINVAL),
                                "convolution: %s takes numbers up to %g, with spaces between them "
                                "and a point for decimals, not '%.*s'",
                                name, MAX_WEIGHT, (int)FFMIN(length, 40), text);
        if (count == FF_ARRAY_ELEMS(matrix->weights))
            return report_error(observer, AVERROR(EINVAL), "convolution: %s is larger than %dx%d",
                                name, MAX_DENSE_SIDE, MAX_DENSE_SIDE);
        matrix->weights[count++] = weight;
        text = end;
    }
    return count;
}

static void factor(Matrix *matrix)
{
    const int width = matrix->width;
    const int count = width * matrix->height;
    const double *weights = matrix->weights;
    int pivot = 0;
    for (int i = 1; i < count; i++)
        pivot = fabs(weights[i]) > fabs(weights[pivot]) ? i : pivot;
    const double *row = &weights[pivot - pivot % width];
    double divisor = weights[pivot] != 0 ? weights[pivot] : 1;
    if (isfinite(whole_weights_reach(weights, count)))
        for (int x = 0; x < width; x++)
            divisor = (double)av_gcd((int64_t)fabs(divisor), (int64_t)fabs(row[x]));

    matrix->across.radius = width / 2;
    matrix->down.radius = matrix->height / 2;
    for (int x = 0; x < width; x++)
        matrix->across.weights[x] = row[x] / divisor;
    const double scale = matrix->across.weights[pivot % width];
    for (int y = 0; y < matrix->height; y++)
        matrix->down.weights[y] = scale != 0 ? weights[y * width + pivot % width] / scale : 0;

    // Decimals only need to agree as far as a float holds them; whole weights, exactly.
    const double slack = isfinite(whole_weights_reach(weights, count)) ? 0 : 1e-7;
    matrix->is_separable = true;
    for (int i = 0; i < count; i++)
        matrix->is_separable &=
            fabs(matrix->down.weights[i / width] * matrix->across.weights[i % width] -
                 weights[i]) <= slack * fabs(weights[i]);
}

int matrix_parse(Matrix *matrix, const char *text, MatrixMode mode, const char *name,
                 const BurnishObserver *observer)
{
    const int count = parse_weights(matrix, text, name, observer);
    if (count < 0)
        return count;
    const int side = (int)lround(sqrt(count));
    if (mode == MODE_SQUARE && (side * side != count || side % 2 == 0))
        return report_error(observer, AVERROR(EINVAL),
                            "convolution: %s has %d numbers; a square takes 9, 25, 49 and so on",
                            name, count);
    if (mode != MODE_SQUARE && (count % 2 == 0 || count > MAX_LINE))
        return report_error(observer, AVERROR(EINVAL),
                            "convolution: %s has %d numbers; a row or column takes an odd count up "
                            "to %d",
                            name, count, MAX_LINE);
    const int widths[] = {[MODE_SQUARE] = side, [MODE_ROW] = count, [MODE_COLUMN] = 1};
    matrix->width = widths[mode];
    matrix->height = count / matrix->width;

    double size = 0;
    matrix->sum = 0;
    for (int i = 0; i < count; i++) {
        matrix->sum += matrix->weights[i];
        size += fabs(matrix->weights[i]);
    }
    // Decimals that cancel, such as 0.1 + 0.2 - 0.3, leave a rounding error.
    if (fabs(matrix->sum) < 1e-13 * size)
        matrix->sum = 0;
    factor(matrix);
    return 0;
}
