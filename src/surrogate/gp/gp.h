// Gaussian process regression (Rasmussen and Williams 2006). The model of GP_TYPE is a GpPosterior.
#pragma once

#include "surrogate/gp/posterior.h"

// The log posterior of the hyperparameters and its gradient, divided by the row count. `user` is
// a GpPosterior, and `z` is in units of the prior scales. -INFINITY if the covariance is singular.
double gp_evaluate_log_posterior(void *user, const double *z, double *gradient);

// Increases the nugget until the covariance matrix is numerically positive definite.
[[nodiscard]] gasurr_status gp_build_posterior(GpPosterior *posterior, GpHyperparameters *theta,
                                               const Dataset *data, size_t extra_capacity,
                                               Arena *arena, gasurr_error *error);
