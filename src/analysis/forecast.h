// Forecasts what further evaluations will gain.
#pragma once

#include "model/predictive_set.h"

// `models` are fitted to the search's trials. `recommended` may be nullptr.
[[nodiscard]] gasurr_status forecast_compute(SearchContext *search, const PredictiveSet *models,
                                             const gasurr_trial *recommended,
                                             gasurr_forecast *forecast, gasurr_error *error);
