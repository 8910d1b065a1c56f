#include "inverse.h"

#include <complex.h>
#include <libavutil/common.h>
#include <math.h>

enum {
    FREQUENCIES = 24,
    SIDE = WINDOW_RADIUS + 1,
    MAX_UNKNOWNS = WINDOW_TAPS - 1,
};

// Smaller blurs are laid out as if they were this large.
static const double LEAST_SIGMA = 0.5;

// One axis, at the frequencies where the fits are made.
typedef struct Axis {
    double sigma;
    int stride;
    double frequency[FREQUENCIES], width[FREQUENCIES];
    double blur[FREQUENCIES];
    double roughness[FREQUENCIES]; // the second derivative, in units of sigma
    // The response of two taps, less that of two at the centre; 1 for the centre itself.
    double taps[SIDE][FREQUENCIES];
    double terms[SIDE][FREQUENCIES]; // the same, after the recursion
} Axis;

// Weighted least squares. Each row ends with its right-hand side.
typedef struct Fit {
    int count;
    double rows[MAX_UNKNOWNS][MAX_UNKNOWNS + 1];
} Fit;

// `terms` ends with the value that their sum should have.
static void fit_point(Fit *fit, const double *terms, double weight)
{
    for (int i = 0; i < fit->count; i++)
        for (int j = i; j <= fit->count; j++)
            fit->rows[i][j] += weight * terms[i] * terms[j];
}

static void fit_solve(Fit *fit, double *factors)
{
    const int count = fit->count;
    for (int i = 0; i < count; i++)
        fit->rows[i][i] *= 1 + 1e-9;
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count; j++)
            for (int k = j; k <= count; k++)
                fit->rows[j][k] -= fit->rows[i][k] * (fit->rows[i][j] / fit->rows[i][i]);
    for (int i = count - 1; i >= 0; i--) {
        factors[i] = fit->rows[i][count];
        for (int j = i + 1; j < count; j++)
            factors[i] -= fit->rows[i][j] * factors[j];
        factors[i] /= fit->rows[i][i];
    }
}

static double blur_response(double sigma, double frequency)
{
    double sum = 1;
    double response = 1;
    for (int i = 1; i < 7 * sigma; i++) {
        const double weight = 2 * exp(-0.5 * i * i / (sigma * sigma));
        sum += weight;
        response += weight * cos(i * frequency);
    }
    return response / sum;
}

static Axis make_axis(double sigma)
{
    // The window's taps may be as far apart as the finest detail that survives the blur.
    Axis axis = {.sigma = fmax(sigma, LEAST_SIGMA), .stride = FFMAX(1, (int)(sigma / 1.1))};
    const double even = fmin(1, 2 / axis.sigma); // the rest crowds towards the low frequencies
    for (int i = 0; i < FREQUENCIES; i++) {
        const double u = (i + 0.5) / FREQUENCIES;
        const double frequency = axis.frequency[i] = M_PI * u * (even + (1 - even) * u * u);
        axis.width[i] = (even + 3 * (1 - even) * u * u) / FREQUENCIES;
        axis.blur[i] = blur_response(sigma, frequency);
        axis.roughness[i] = (2 - 2 * cos(frequency)) * axis.sigma * axis.sigma;
        for (int tap = 0; tap <= WINDOW_RADIUS; tap++)
            axis.taps[tap][i] = tap ? 2 * cos(tap * axis.stride * frequency) - 2 : 1;
    }
    return axis;
}

// What the two shares of a recursion, run both ways, give at a frequency.
static void share_responses(double complex pole, double frequency, double *responses)
{
    const double complex delay = cexp(-I * frequency);
    const double complex state = 1 / ((1 - pole * delay) * (1 - conj(pole) * delay));
    responses[0] = 2 * creal(state);
    responses[1] = 2 * creal(state * delay);
}

// Fits the inverse of one axis alone, on the pair of its poles that is nearest the unit circle.
static Resonance design_resonance(Axis *axis, double lambda)
{
    double limit = 1; // (sigma * frequency)^2 where H^2 equals lambda times the Laplacian
    for (int i = 0; i < 8; i++)
        limit = (limit + log(1 + 1 / (lambda * limit))) / 2;
    const double complex exponent = I * csqrt(limit + I * M_PI) / axis->sigma;
    const double complex pole = cexp(exponent);

    double flat[2];
    double terms[FREQUENCIES][3];
    Fit fit = {.count = 2};
    share_responses(pole, 0, flat);
    for (int i = 0; i < FREQUENCIES; i++) {
        const double blur = axis->blur[i];
        share_responses(pole, axis->frequency[i], terms[i]);
        terms[i][0] -= flat[0];
        terms[i][1] -= flat[1];
        terms[i][2] = blur / (blur * blur + lambda * axis->roughness[i]) - 1;
        fit_point(&fit, terms[i], axis->width[i] * (blur * blur / axis->roughness[i] + lambda));
    }
    double share[2];
    fit_solve(&fit, share);
    for (int i = 0; i < FREQUENCIES; i++)
        for (int tap = 0; tap < SIDE; tap++)
            axis->terms[tap][i] =
                axis->taps[tap][i] * (1 + share[0] * terms[i][0] + share[1] * terms[i][1]);
    return (Resonance){{(float)(2 * creal(pole)), (float)-pow(cabs(pole), 2)},
                       {(float)share[0], (float)share[1]},
                       (float)(1 - share[0] * flat[0] - share[1] * flat[1]),
                       (float)(log(1e-4) / creal(exponent))};
}

// Errors count as they would in a blurred, noisy picture whose power falls with frequency cubed.
static Fit fit_row(const Axis *axes, int y, double lambda)
{
    Fit fit = {.count = SIDE};
    for (int x = 0; x < FREQUENCIES; x++) {
        const double blur = axes[0].blur[x] * axes[1].blur[y];
        const double roughness = axes[0].roughness[x] + axes[1].roughness[y];
        const double power = 1.5 * blur * blur / (roughness * sqrt(roughness)) + lambda;
        double terms[SIDE + 1];
        for (int i = 0; i < SIDE; i++)
            terms[i] = axes[0].terms[i][x];
        terms[SIDE] = (blur - blur * blur) / (blur * blur + lambda * roughness);
        fit_point(&fit, terms, axes[0].width[x] * axes[1].width[y] * power);
    }
    return fit;
}

// The window's terms are products of the axes' terms. The first is left out, so that nothing is
// added to a flat picture.
static void fit_window(const Axis *axes, double lambda, double *factors)
{
    Fit fit = {.count = MAX_UNKNOWNS};
    for (int y = 0; y < FREQUENCIES; y++) {
        const Fit row = fit_row(axes, y, lambda);
        for (int i = 1; i < WINDOW_TAPS; i++) {
            const double down = axes[1].terms[i / SIDE][y];
            for (int j = i; j < WINDOW_TAPS; j++)
                fit.rows[i - 1][j - 1] +=
                    down * axes[1].terms[j / SIDE][y] *
                    row.rows[FFMIN(i % SIDE, j % SIDE)][FFMAX(i % SIDE, j % SIDE)];
            fit.rows[i - 1][MAX_UNKNOWNS] += down * row.rows[i % SIDE][SIDE];
        }
    }
    factors[0] = 0;
    fit_solve(&fit, factors + 1);
}

static double noise_gain(const Axis *axes, const double *factors)
{
    double gain = 0;
    for (int y = 0; y < FREQUENCIES; y++) {
        double row[SIDE] = {0};
        for (int i = 0; i < WINDOW_TAPS; i++)
            row[i % SIDE] += factors[i] * axes[1].terms[i / SIDE][y];
        for (int x = 0; x < FREQUENCIES; x++) {
            double response = 0;
            for (int i = 0; i < SIDE; i++)
                response += row[i] * axes[0].terms[i][x];
            gain += axes[0].width[x] * axes[1].width[y] * response * response;
        }
    }
    return gain;
}

static void to_taps(const double *factors, float *taps)
{
    double sums[WINDOW_TAPS] = {0};
    for (int i = 1; i < WINDOW_TAPS; i++) {
        const int column = i % SIDE;
        const int row = i - column;
        sums[i] += factors[i];
        sums[row] -= column ? 2 * factors[i] : 0;
        sums[column] -= row ? 2 * factors[i] : 0;
        sums[0] += row && column ? 4 * factors[i] : 0;
    }
    for (int i = 0; i < WINDOW_TAPS; i++)
        taps[i] = (float)sums[i];
}

// The lambdas are those that restored real footage best.
static Inverse design_inverse(Axis *axes, double noise)
{
    const double strong = 7e-4 * pow(noise, 1.75);
    const double mild = 0.09 * pow(noise, 1.3);
    Inverse inverse;
    for (int i = 0; i < 2; i++)
        inverse.resonances[i] = design_resonance(&axes[i], 2.5 * strong);
    double mild_factors[WINDOW_TAPS];
    double detail_factors[WINDOW_TAPS];
    fit_window(axes, mild, mild_factors);
    fit_window(axes, strong, detail_factors);
    for (int i = 0; i < WINDOW_TAPS; i++)
        detail_factors[i] -= mild_factors[i];
    to_taps(mild_factors, inverse.mild);
    to_taps(detail_factors, inverse.detail);
    inverse.detail_noise = (float)noise_gain(axes, detail_factors);
    return inverse;
}

// The second difference of a windowed wave, which no level or slope excites.
static double complex wave_tap(int index, int count, double frequency)
{
    double complex sum = 0;
    for (int i = FFMAX(index - 1, 1); i <= FFMIN(index + 1, count - 2); i++)
        sum += (i == index ? -2 : 1) * pow(sin(M_PI * i / (count - 1)), 2) *
               cexp(I * frequency * (i - (count - 1) / 2.0));
    return sum;
}

static int design_probes(const Axis *axis, float probes[PROBES][MAX_PROBE_TAPS])
{
    const int count = FFMAX(PROBE_RUN, 2 * (int)lround(5 * axis->sigma));
    const int padded = FFALIGN(count, PROBE_RUN);
    // A codec drops the finest frequencies altogether, so its errors must be sought below them.
    const double frequency = fmin(2.7, sqrt(10.5 + 2 * log(axis->sigma)) / axis->sigma);
    double complex waves[2][MAX_PROBE_TAPS];
    double energies[2] = {0};
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < 2; k++) {
            waves[k][i] = wave_tap(i, count, k ? M_PI : frequency);
            energies[k] += pow(cabs(waves[k][i]), 2);
        }
    }
    for (int i = 0, at = (padded - count) / 2; i < count; i++, at++) {
        const double angle = M_PI * (i + 0.5) / count;
        probes[PROBE_COSINE][at] = (float)(creal(waves[0][i]) / sqrt(energies[0]));
        probes[PROBE_SINE][at] = (float)(cimag(waves[0][i]) / sqrt(energies[0]));
        probes[PROBE_FINEST][at] = (float)(cimag(waves[1][i]) / sqrt(energies[1]));
        probes[PROBE_ACTIVITY][at] = (float)(sin(2 * angle) * sin(angle) * 2 / sqrt(count));
    }
    return padded;
}

void design_inverses(Design *design, double sigma_x, double sigma_y)
{
    Axis axes[2] = {make_axis(sigma_x), make_axis(sigma_y)};
    *design = (Design){.strides = {axes[0].stride, axes[1].stride}};
    for (int i = 0; i < 2; i++)
        design->probe_taps[i] = design_probes(&axes[i], design->probes[i]);
    for (int i = 0; i < NOISE_STEPS; i++)
        design->inverses[i] =
            design_inverse(axes, exp2(QUIETEST_OCTAVE + (double)i / STEPS_PER_OCTAVE));
}
