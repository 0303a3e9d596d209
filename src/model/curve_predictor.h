// The predictive model of a curve's sum of squares, on a log scale, from the model of its
// residuals.
#pragma once

#include "model/curve_model.h"
#include "model/predictive_model.h"

// `samples` has its curves. `predictor->model` stays nullptr if they are too few, or all equal.
// Else the functions of predictive_model.h accept it, and take the observations to be exact.
[[nodiscard]] gasurr_status curve_predictor_fit(const PredictiveSpec *spec, SampleSet samples,
                                                Arena *arena, Predictor *predictor,
                                                gasurr_error *error);

// Whether the noise of the curves, stated or learnt, is negligible beside the best sum of squares.
bool curve_predictor_is_exact(const Predictor *predictor);

size_t curve_predictor_get_component_count(const Predictor *predictor);

// Writes the posterior mean of the weighted residuals at `x`, as components in an orthonormal
// basis. Returns their total posterior variance.
double curve_predictor_predict_residuals(const Predictor *predictor, const double *x,
                                         double *components);
