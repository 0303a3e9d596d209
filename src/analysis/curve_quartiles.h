// The median and quartiles of repeated runs' best-so-far curves.
#pragma once

#include "base/error.h"

#include <stddef.h>

constexpr size_t MAX_QUARTILE_POINTS = 300;

// A quartile that depends on a run without a result is NaN.
typedef struct {
    size_t count;
    double evaluations[MAX_QUARTILE_POINTS];
    double worse[MAX_QUARTILE_POINTS], median[MAX_QUARTILE_POINTS], better[MAX_QUARTILE_POINTS];
} CurveQuartiles;

typedef struct {
    const double *values; // run after run, `budget` values each; NaN before a run's first result
    size_t run_count, budget;
    double sign;             // 1 if higher is better, else -1
    double first_evaluation; // the quartiles are sampled from here to `budget`,
    bool log;                // at geometric intervals if set
} QuartileSpec;

[[nodiscard]] gasurr_status curve_quartiles_compute(CurveQuartiles *quartiles, QuartileSpec spec,
                                                    gasurr_error *error);
