// Finds the manually entered values that are probably typing errors.
#pragma once

#include "history/history.h"

// A function of the history alone. It costs nothing unless a trial is manual.
[[nodiscard]] gasurr_status outliers_find(const History *history, gasurr_outliers *outliers,
                                          gasurr_error *error);
