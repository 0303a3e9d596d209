// Finds the levels that a study has hardly tried, about which its models know little.
#pragma once

#include "history/history.h"

// Sets the forecast's rare levels.
[[nodiscard]] gasurr_status rare_levels_list(const History *history, gasurr_forecast *forecast,
                                             gasurr_error *error);
