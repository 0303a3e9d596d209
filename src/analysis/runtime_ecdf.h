// The runtime ECDF: the fraction of (run, target) pairs that are solved after each evaluation.
#pragma once

#include "analysis/comparison.h"

// Chooses GASURR_ECDF_TARGET_COUNT targets, easiest first; all NaN without a feasible result. Their
// distances from the best value of any run are log-spaced, from the median first value to the best
// median final value of any strategy.
[[nodiscard]] gasurr_status runtime_ecdf_choose_targets(size_t count, const Curves *curves,
                                                        double sign, double *targets,
                                                        gasurr_error *error);

// Fills in one fraction for each evaluation of the budget.
void runtime_ecdf_compute(const Curves *curves, double sign, const double *targets,
                          double *fractions);
