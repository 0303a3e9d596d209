// What the surrogate predicted for the points that evolution control selected. The state keeps
// them only until their trials are opened; a study then stores each with its trial.
#pragma once

#include "history/trial_prediction.h"
#include "proposer/proposer.h"

// Records `values`, one for each proposed point from the index `first` on.
[[nodiscard]] gasurr_status predictions_record(const ProposalContext *context, size_t first,
                                               const double *values, double control_fraction,
                                               gasurr_error *error);

// The prediction for `x`, if it belongs to one of the last two generations.
TrialPrediction predictions_find(StateStore *store, const Space *space, const double *x);
