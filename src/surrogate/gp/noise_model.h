// Heteroscedastic noise: the log noise variance is a sum of one effect for each variable, quadratic
// in a number and free for each category.
#pragma once

#include "space/encoding.h"

size_t noise_model_count_parameters(const FeatureEncoding *encoding);

// The factor on the noise variance at `row`. Unless `gradient` is nullptr, it adds `weight` times
// the gradient of the factor's logarithm with respect to `parameters`.
double noise_model_evaluate(const FeatureEncoding *encoding, const double *parameters,
                            const double *row, double weight, double *gradient);
