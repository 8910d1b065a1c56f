#include "gblur.h"

#include "weighted/separable.h"

#include <math.h>

extern const char gblur_cl[];

static const ProgramSource source = SEPARABLE_SOURCE("gblur", gblur_cl);

// The tails that are cut off move a result by at most a fifth of a level, of up to 10 bits.
static int radius_for(double sigma, int depth)
{
    const double tails = 0.2 / (1 << FFMIN(depth, 10));
    int radius = 0;
    // Samples of a narrow Gaussian outweigh its area, so the first one cut off is checked too.
    while (radius <= MAX_SEPARABLE_RADIUS && sigma > 0 &&
           (erfc((radius + 0.5) / (sigma * M_SQRT2)) > tails ||
            2 * exp(-0.5 * pow((radius + 1) / sigma, 2)) > tails * fmax(1, 2.5 * sigma)))
        radius++;
    // Each radius is a program of its own; steps keep a slider from compiling at every move.
    return radius <= 12 ? radius : FFALIGN(radius, 4);
}

static void fill_taps(Taps *taps, double sigma)
{
    double *centre = &taps->weights[taps->radius];
    double sum = *centre = 1;
    for (int i = 1; i <= taps->radius; i++)
        sum += 2 * (centre[i] = exp(-0.5 * (i / sigma) * (i / sigma)));
    for (int i = 0; i <= taps->radius; i++)
        centre[-i] = centre[i] /= sum;
}

bool gaussian_fir(Pass *pass, double sigma_x, double sigma_y, const Plane *input,
                  const Plane *output)
{
    Separable blur = {.across.radius = radius_for(sigma_x, input->depth),
                      .down.radius = radius_for(sigma_y, input->depth)};
    const int recursion_wins_above = pass_is_wide(pass) ? 16 : MAX_SEPARABLE_RADIUS;
    if (FFMAX(blur.across.radius, blur.down.radius) > recursion_wins_above)
        return false;
    fill_taps(&blur.across, sigma_x);
    fill_taps(&blur.down, sigma_y);
    separable_run(pass, &source, &blur, input, output);
    return true;
}
