// Huang's test: a recursion is stable if, for every frequency along one axis, the recursion that is
// left along the other is. It is made both ways round.
#include "recursion.h"

#include <complex.h>
#include <float.h>
#include <libavutil/common.h>
#include <math.h>

enum {
    FREQUENCIES = 512,
    REFINEMENTS = 40,
};

// Nearer the edge than this, rounding the coefficients would decide.
static const double LEAST_MARGIN = 1e-13;

// Schur and Cohn: all reflection coefficients must be below 1. Returns the least room that they
// leave.
static double margin_at(const Coefficients *a, bool transposed, double frequency)
{
    long double complex terms[MAX_FEEDBACK_SIDE] = {0};
    const long double complex turn = cexpl(I * (long double)frequency);
    for (int i = 0; i < MAX_FEEDBACK_SIDE; i++)
        for (int j = MAX_FEEDBACK_SIDE - 1; j >= 0; j--)
            terms[i] = terms[i] * turn + (transposed ? a->at[j][i] : a->at[i][j]);
    double least = 1;
    for (int order = (transposed ? a->columns : a->rows) - 1; order > 0 && least > 0; order--) {
        const long double complex reflection = terms[order] / terms[0];
        const double margin = (double)(1 - creall(reflection * conjl(reflection)));
        least = margin > least ? least : isfinite(margin) ? margin : -1;
        const long double complex scale = terms[order] / conjl(terms[0]);
        long double complex lower[MAX_FEEDBACK_SIDE];
        for (int i = 0; i < order; i++)
            lower[i] = terms[i] - scale * conjl(terms[order - i]);
        for (int i = 0; i < order; i++)
            terms[i] = lower[i];
    }
    return least;
}

// An unstable band may be narrower than the samples' spacing.
static double deepest_near(const Coefficients *a, bool transposed, double frequency, double margin)
{
    for (int i = 1; i <= REFINEMENTS && margin > 0; i++) {
        const double step = ldexp(M_PI / FREQUENCIES, -i);
        const double below = margin_at(a, transposed, frequency - step);
        const double above = margin_at(a, transposed, frequency + step);
        if (fmin(below, above) < margin)
            frequency += below < above ? -step : step;
        margin = fmin(margin, fmin(below, above));
    }
    return margin;
}

static bool is_stable_along(const Coefficients *a, bool transposed)
{
    double margins[FREQUENCIES + 1];
    for (int i = 0; i <= FREQUENCIES; i++)
        margins[i] = margin_at(a, transposed, M_PI * i / FREQUENCIES);
    for (int i = 0; i <= FREQUENCIES; i++) {
        const double before = margins[abs(i - 1)];
        const double after = margins[FREQUENCIES - abs(FREQUENCIES - i - 1)];
        const bool is_dip =
            margins[i] <= fmin(before, after) && margins[i] < fmax(before, after) - 4 * DBL_EPSILON;
        if ((is_dip ? deepest_near(a, transposed, M_PI * i / FREQUENCIES, margins[i])
                    : margins[i]) < LEAST_MARGIN)
            return false;
    }
    return true;
}

bool feedback_is_stable(const Coefficients *a)
{
    // A flat picture's gain is one over the sum.
    return coefficients_sum(a) > DBL_EPSILON * coefficients_magnitude(a) &&
           is_stable_along(a, false) && is_stable_along(a, true);
}
