// A GP of the logarithm of a cost that depends on measurements, relative to the mean cost at each
// trial's fidelity level.
#pragma once

#include "model/output_model.h"
#include "model/search_context.h"

// Leaves `model` empty if the cost is exact, or if no trial has one. Its latent value is that
// logarithm.
[[nodiscard]] gasurr_status cost_model_fit(OutputModel *model, const SearchContext *search,
                                           Trials trials, gasurr_error *error);
