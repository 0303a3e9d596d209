// Decides whether a cell such as 85% is 85 or 0.85.
#pragma once

#include <gasurr/problem.h>

constexpr double MAX_FRACTION = 1.1; // a measured fraction can exceed 1 by its error
constexpr double SCALE_MISMATCH = 10;

// What is known about one column. Magnitudes are absolute values, and 0 where there are none.
typedef struct {
    gasurr_percent configured;
    bool has_bounds; // the column is a variable's
    double min, max;
    double limit_magnitude; // the largest of the bounds, or of an output's min, max and match
    double plain_magnitude; // the largest number without a percent sign, in the sheet or stored
    bool has_fraction;      // percent_is_bounded_fraction() holds for one of its cells
} PercentContext;

// Whether the variable's bounds admit `percentage` only as a fraction.
bool percent_is_bounded_fraction(const PercentContext *context, double percentage);

// nullptr if the reading is certain; otherwise why it is ambiguous. Other cells and results can
// make a cell ambiguous, but never change its value.
const char *percent_find_ambiguity(const PercentContext *context, double percentage);
