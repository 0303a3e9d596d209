// Convergence statistics: the best score so far.
#pragma once

#include "analysis/observations.h"

typedef struct {
    size_t best_index;
    double *running_best; // the best eligible score up to each observation, or NaN
    ValueRange range;     // of the inlier scores and the best
    double previous_best; // before the recent evaluations, or NaN
} Progress;

// The number of evaluations, at the end of a study, that count as recent.
static inline size_t progress_get_recent_count(size_t evaluation_count) {
    return evaluation_count / 4;
}

// Needs at least one observation. `evaluation_count` includes failed evaluations.
[[nodiscard]] gasurr_status progress_compute(Progress *progress, const Observations *observations,
                                             size_t evaluation_count, Arena *arena,
                                             gasurr_error *error);
