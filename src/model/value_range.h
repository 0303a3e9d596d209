// Robust statistics of one output's values, which are in order of evaluation.
#pragma once

#include <stddef.h>

// The median of the first few of at least one value. Later values cluster near the optimum.
double value_range_compute_initial_median(const double *values, size_t count);

typedef struct {
    double low, high;
    bool log; // most values lie in the lowest 5% of a range that spans two decades or more
} ValueRange;

// The range of at least one finite value, without outliers on the bad side, such as a penalty of
// 1e30. `sign` is 1 if higher is better, -1 if lower is, and else 0.
ValueRange value_range_compute_inliers(const double *values, size_t count, double sign);
