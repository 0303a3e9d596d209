// The interval that a numeric variable's bounds and its data span together.
#pragma once

#include "space/variable.h"

// At most this many values at each end are trimmed as possible entry errors.
constexpr size_t MAX_TRIMMED_COUNT = 4;

// In coordinates: see extent_compute_coordinate(). It does not depend on the order of the values.
typedef struct {
    Interval span;
    // The largest distances below `min` and above `max`, descending, and padded with 0.
    double tails[2][MAX_TRIMMED_COUNT + 1];
} Extent;

// The unit scale. A constant has none, so it is at 0, and its magnitude is the unit.
double extent_compute_coordinate(const Variable *variable, double value);

// Its inverse. The result is a level if it lies within rounding error of one.
double extent_compute_value(const Variable *variable, double coordinate);

// The coordinates of `min` and `max`.
static inline Interval extent_get_declared_span(const Variable *variable) {
    return (Interval){0, variable->level_count != 1};
}

// Adds the variable's value in the `point_count`th point, and returns whether the span changed.
// That happens O(1) times, however many points there are.
bool extent_add_value(Extent *extent, const Variable *variable, double value, size_t point_count);
