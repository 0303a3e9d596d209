// Selects the trial to rely on: the best by the predictive models, among those that are feasible
// with the required probability.
#pragma once

#include "model/predictive_set.h"

// While noise is less probable than this, objectives are ranked by their observations.
constexpr double MIN_RANKING_PROBABILITY = 0.8;

// `models` are fitted to the search's trials. `estimates` has capacity for each output.
[[nodiscard]] gasurr_status recommendation_select(const SearchContext *search,
                                                  const PredictiveSet *models,
                                                  gasurr_recommendation *recommendation,
                                                  gasurr_estimate *estimates, gasurr_error *error);
