// Predictive standard deviation for models without a posterior: the cross-validation error near the
// training data, increasing with the distance from it.
#pragma once

#include "surrogate/surrogate.h"

typedef struct {
    const FeatureEncoding *encoding;
    size_t reference_count;      // size of a systematic sample of the training rows
    double *columns;             // the reference rows, column-major and padded
    double *distances;           // workspace
    bool **is_observed;          // by categorical feature and category
    double mean_nn_distance2;    // mean squared nearest-neighbour distance
    double decay_distance2;      // squared distance at which the data is uninformative
    double noise_sd;             // of an observation
    double model_error_fraction; // of the held-out squared error; the rest is noise
} EmpiricalUncertainty;

// `errors` holds the held-out residual of each training row.
[[nodiscard]] gasurr_status uncertainty_init(EmpiricalUncertainty *self, const FitOptions *options,
                                             const double *errors, Arena *arena,
                                             gasurr_error *error);

// The noise-free predictive sd at `row`, given the expected held-out squared error there.
double uncertainty_compute_sd(EmpiricalUncertainty *self, const double *row, double squared_error);
