#include "model/marginal_density.h"

#include "base/number.h"
#include "numeric/normal.h"

#include <gsl/gsl_interp.h>

constexpr size_t MAX_SPACING_COUNT = 10;
constexpr double LINEAR_TAIL_PRIOR_ODDS = 2;

// However close together the extremes are, a narrow peak may exceed them by a half-normal amount:
// on a logarithmic scale, or as a fraction of the range. It seldom changes the sign.
constexpr double PEAK_SD = 0.5;
constexpr double SIGN_CHANGE_PROBABILITY = 0.02;

typedef struct {
    double log_evidence; // of the extremes
    double density;      // of the next extreme
} TailFit;

// In an exponential tail, the j-th spacing times j is exponential with one common mean (Renyi's
// representation). Integrating that mean out gives a Lomax density for the next spacing.
static TailFit fit_exponential_tail(size_t spacing_count, const double *extremes, double gap) {
    double sum = 0, shape = (double)spacing_count;
    for (size_t j = 0; j < spacing_count; j++) {
        sum += (double)(j + 1) * fabs(extremes[j] - extremes[j + 1]);
    }
    return (TailFit){-shape * log(sum), shape / sum * pow(1 + gap / sum, -shape - 1)};
}

// Given that `value` is a new extreme. The tail is exponential on a linear or a logarithmic scale,
// each weighted by its evidence, or else the value is a narrow peak.
static double compute_tail_density(size_t count, const double *sorted, double value) {
    size_t spacing_count = min_size((count + 1) / 2, MAX_SPACING_COUNT), log_count = 0;
    double extremes[MAX_SPACING_COUNT + 1] = {}, logs[MAX_SPACING_COUNT + 1] = {};
    for (size_t j = 0; j <= spacing_count; j++) {
        extremes[j] = sorted[value < sorted[0] ? j : count - 1 - j];
        if (log_count == j && extremes[j] / value > 0) {
            logs[log_count++] = log(fabs(extremes[j])) - log(fabs(value));
        }
    }
    spacing_count = log_count > 2 ? log_count - 1 : spacing_count;
    double gap = fabs(value - extremes[0]);
    double peak_sd = PEAK_SD * (sorted[count - 1] - sorted[0]);
    TailFit linear = fit_exponential_tail(spacing_count, extremes, gap);
    double tail = linear.density, peak = 2 * normal_pdf(gap / peak_sd) / peak_sd;
    if (log_count > 2) {
        TailFit logarithmic = fit_exponential_tail(spacing_count, logs, fabs(logs[0]));
        for (size_t j = 0; j < spacing_count; j++) {
            logarithmic.log_evidence -= log(fabs(extremes[j]));
        }
        double weight =
            1 / (1 + LINEAR_TAIL_PRIOR_ODDS * exp(linear.log_evidence - logarithmic.log_evidence));
        tail += weight * (logarithmic.density / fabs(value) - tail);
        peak = peak / 2 + normal_pdf(logs[0] / PEAK_SD) / PEAK_SD / fabs(value);
    }
    bool has_new_sign = sorted[0] * value <= 0 && sorted[count - 1] * value <= 0;
    return (tail + (has_new_sign ? SIGN_CHANGE_PROBABILITY : 1) * peak) / 2;
}

// Between the extremes it is the nearest-neighbour estimate.
double marginal_compute_density(size_t count, const double *sorted, double value) {
    double spacing_probability = 1 / (double)(count + 1);
    if (value < sorted[0] || value > sorted[count - 1]) {
        return spacing_probability * compute_tail_density(count, sorted, value);
    }
    size_t index = gsl_interp_bsearch(sorted, value, 0, count - 1);
    size_t radius = (size_t)(sqrt((double)count) / 2) + 1;
    size_t low = index - min_size(index, radius), high = min_size(index + 1 + radius, count - 1);
    return spacing_probability * (double)(high - low) / (sorted[high] - sorted[low]);
}
