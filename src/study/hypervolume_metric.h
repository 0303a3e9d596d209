// The metric of a multi-objective study: the hypervolume of its Pareto front.
#pragma once

#include "analysis/comparison.h"
#include "history/outputs.h"

#include <gasurr/optimizer.h>

// The objectives' own bounds are the reference point. With one objective it is the score of the
// best trial instead. NaN while the front is empty.
double hypervolume_metric_score_front(size_t count, const gasurr_trial *const *front,
                                      const Outputs *outputs);

// Computes the `values` of `count` strategies from their `results`. The first is the baseline,
// which sets the reference of each unbounded objective. `reference` is in the outputs' own units.
// Imported curves have no `results`, and keep their values.
[[nodiscard]] gasurr_status hypervolume_metric_fill_curves(const Curves *curves, size_t count,
                                                           const Outputs *outputs,
                                                           double *reference, gasurr_error *error);
