// The prediction that selected a point, for a study to store with its trial.
#pragma once

#include "history/trial_prediction.h"

#include <gasurr/optimizer.h>

// `x` was just asked for.
TrialPrediction optimizer_find_prediction(const gasurr_optimizer *optimizer, const double *x);
