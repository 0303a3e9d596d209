// Learns a LocalGp's metric and weights, a little in each step of a search.
#pragma once

#include "model/local_gp.h"

void metric_reset(LocalHyperparameters *theta, size_t dimension);

// Stretches the metric along the eigenvectors of the Hessian of `output`'s posterior mean.
[[nodiscard]] gasurr_status metric_follow_hessian(LocalGp *gp, const LocalOutput *output,
                                                  gasurr_error *error);

// Takes a few steps towards the maximum a posteriori hyperparameters. Factorise again afterwards.
[[nodiscard]] gasurr_status metric_follow_likelihood(LocalGp *gp, const double *y,
                                                     gasurr_error *error);
