// Reads another optimiser's runs from a file that is laid out as curves.csv.
#pragma once

#include "analysis/comparison.h"
#include "config/config.h"
#include "sheet/warnings.h"

// Fills in curves[p * strategy_count + entry] for each problem p, from the arena of `warnings`.
// Runs of other problems or budgets are excluded with a warning; excluding all is an error.
[[nodiscard]] gasurr_status curves_import(const Config *config, size_t entry, Curves *curves,
                                          Warnings *warnings, gasurr_error *error);
