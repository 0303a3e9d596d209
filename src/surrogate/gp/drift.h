// Drift detection. Consecutive observations share an autocorrelated error, which a flexible kernel
// fits as signal. Random folds do not detect this overfitting; blocked cross-validation does.
#pragma once

#include "surrogate/gp/hyperparameters.h"

// Means over the held-out rows.
typedef struct {
    double mse;
    double msse; // mean squared standardised error; about 1 if calibrated
} BlockedErrors;

// Predicts each of four contiguous blocks from the others, at fixed hyperparameters. Both errors
// are infinite if a covariance matrix is singular.
[[nodiscard]] gasurr_status gp_cross_validate_blocked(GpHyperparameters *theta, const Dataset *data,
                                                      BlockedErrors *errors, gasurr_error *error);
