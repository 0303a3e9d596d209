// Seeded training data with a known function, for checking surrogates.
#pragma once

#include "surrogate/surrogate.h"

constexpr size_t MAX_FEATURES = 100;
constexpr size_t MAX_ROWS = 400;

// Numeric features with `numeric_levels` levels (0: continuous), then categorical ones with 4.
typedef struct {
    size_t numeric, numeric_levels, categorical;
} FeatureCounts;

typedef struct {
    size_t levels[MAX_FEATURES];
    FeatureEncoding encoding;
    size_t row_count;
    double rows[MAX_ROWS * MAX_FEATURES];
    double y_true[MAX_ROWS], y[MAX_ROWS];
} SyntheticData;

// A quadratic in the first three numeric features, plus effects of the first three categorical
// ones.
double synthetic_data_evaluate(const FeatureEncoding *encoding, const double *row);

void synthetic_data_sample(SyntheticData *data, FeatureCounts counts, size_t count, double noise_sd,
                           uint64_t seed);

static inline FitOptions synthetic_data_get_fit_options(const SyntheticData *data) {
    return (FitOptions){.encoding = &data->encoding,
                        .data = {data->row_count, data->rows, .y = data->y}};
}
