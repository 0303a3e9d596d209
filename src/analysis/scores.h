// The accuracy and calibration of predictions of the observations `y`.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    double rmse;
    double r2;               // NaN if `y` is constant
    double rank_correlation; // Spearman's
    double coverage;         // the fraction of `y` inside the 95% interval
} PredictionScores;

double scores_compute_rmse(size_t count, const double *y, const double *mean);

[[nodiscard]] gasurr_status scores_compute(size_t count, const double *y, const double *mean,
                                           const double *sd, PredictionScores *scores,
                                           gasurr_error *error);
