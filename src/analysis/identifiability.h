// How closely a curve's data determines each parameter, from the model's Jacobian at the best fit.
#pragma once

#include "model/predictive_set.h"

// In order of severity.
typedef enum {
    PARAMETER_DETERMINED,
    PARAMETER_UNRESOLVED,   // its own effect on the curve is within the model's error
    PARAMETER_UNDETERMINED, // its interval covers much of its range
} ParameterVerdict;

typedef struct {
    size_t variable;
    ParameterVerdict verdict;
    Interval interval; // at 95%, within the bounds
    size_t partner;    // the variable that compensates most for a change of this one, or SIZE_MAX
} ParameterEstimate;

typedef struct {
    size_t count;
    ParameterEstimate *items;
} ParameterEstimates;

// Estimates the variables that may vary continuously from `x`, whose sum of squares is `sum`. There
// are none unless `curve` has a model of its residuals, with more samples than such variables.
[[nodiscard]] gasurr_status identifiability_estimate(ParameterEstimates *estimates,
                                                     const PredictiveOutput *curve, const double *x,
                                                     double sum, Arena *arena, gasurr_error *error);
