// Scales observations of any magnitude to training targets in [-1, 0].
#pragma once

#include "base/error.h"

// A target t stands for the observation origin + t * unit. `unit` is negative for a minimised
// output.
typedef struct {
    double origin, unit;
} Scaling;

// Scales `values` times `sign` in place, so that the lowest is -1 and the highest 0; all are 0 if
// they are equal. Extreme outliers, such as a penalty of 1e30, would hide the differences among the
// other values, so they are first compressed, preserving rank.
[[nodiscard]] gasurr_status scaling_fit(Scaling *scaling, double sign, size_t count, double *values,
                                        gasurr_error *error);
