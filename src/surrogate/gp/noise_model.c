#include "surrogate/gp/noise_model.h"

#include <math.h>

// A coefficient is SHRINKAGE * sinh(parameter). So under a prior of unit scale most are near 0, and
// yet clear evidence can make one large.
constexpr double SHRINKAGE = 0.2;

constexpr size_t MAX_CATEGORIES = 32;
constexpr double MAX_LOG_FACTOR = 30;

static size_t count_feature_parameters(const FeatureEncoding *encoding, size_t feature) {
    if (feature < encoding->numeric_feature_count) {
        return encoding->descriptor_features && encoding->descriptor_features[feature] ? 0 : 2;
    }
    bool is_label = feature < encoding_get_first_permutation_column(encoding);
    return is_label && encoding->level_counts[feature] <= MAX_CATEGORIES
               ? encoding->level_counts[feature]
               : 0;
}

size_t noise_model_count_parameters(const FeatureEncoding *encoding) {
    size_t count = 0;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        count += count_feature_parameters(encoding, c);
    }
    return count;
}

static double add_term(const double *parameters, size_t index, double basis, double weight,
                       double *gradient) {
    double growth = exp(parameters[index]);
    if (gradient) {
        gradient[index] += weight * basis * SHRINKAGE * (growth + 1 / growth) / 2;
    }
    return basis * SHRINKAGE * (growth - 1 / growth) / 2;
}

double noise_model_evaluate(const FeatureEncoding *encoding, const double *parameters,
                            const double *row, double weight, double *gradient) {
    double sum = 0;
    for (size_t c = 0, first = 0; c < encoding->feature_count; c++) {
        size_t count = count_feature_parameters(encoding, c);
        if (count > 0 && c < encoding->numeric_feature_count) {
            double u = clamp(2 * row[c] - 1, -1, 1); // the bases are Legendre polynomials
            sum += add_term(parameters, first, u, weight, gradient);
            sum += add_term(parameters, first + 1, 1.5 * u * u - 0.5, weight, gradient);
        } else if (count > 0) {
            sum += add_term(parameters, first + (size_t)row[c], 1, weight, gradient);
        }
        first += count;
    }
    return exp(clamp(sum, -MAX_LOG_FACTOR, MAX_LOG_FACTOR));
}
