// The probability that true values meet the output constraints, at any points.
#pragma once

#include "model/predictive_set.h"

constexpr size_t ALL_OUTPUTS = SIZE_MAX;

// Whether there is a constrained output, and each has a model.
bool feasibility_map_is_available(const PredictiveSet *models);

// Writes the normal quantile (probit) of the probability for `output`, or of the joint probability
// for ALL_OUTPUTS. Unlike the probability it never saturates, so it can be interpolated.
[[nodiscard]] gasurr_status feasibility_map_compute(const PredictiveSet *models, size_t output,
                                                    size_t count, const double *points,
                                                    double *probits, gasurr_error *error);
