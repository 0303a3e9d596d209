// Global sensitivity analysis: Sobol total-effect indices of a model's predicted mean.
#pragma once

#include "model/predictor.h"
#include "space/space.h"

typedef struct {
    size_t variable;
    double fraction; // of the sum of all indices; 0 if the prediction is constant
} Importance;

typedef struct {
    size_t count;
    Importance *items; // in descending order; constants are omitted
} Importances;

// Uses Jansen's estimator: the mean squared change when one variable alone is resampled. The sample
// size grows with `training_count`, the number of distinct observed points.
[[nodiscard]] gasurr_status importance_compute(Importances *importances, const Space *space,
                                               const Predictor *predictor, size_t training_count,
                                               Arena *arena, gasurr_error *error);
