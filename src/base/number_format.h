// Formats numbers for display in a terminal or a report.
#pragma once

#include "base/number.h"

constexpr double Z_SCORE_95 = 1.96;

// To `digits` significant digits; a dash for NaN.
NumberText format_rounded(double value, int digits);

// The significant digits needed so that `varying_digits` of them vary from `low` to `high`.
int count_display_digits(double low, double high, int varying_digits);

// Rounded down, so that a saving is never overstated; a dash for NaN.
NumberText format_percent(double fraction);

// Such as "78% to 92%". A lower end of NaN reads "none".
NumberText format_percent_range(const double ends[2]);

// A saving, or else its lower bound, as in ">78%". The interval of a bound has no upper end, and
// without either it is empty.
NumberText format_saving(double saved, double lower_bound);
NumberText format_saving_interval(double saved, double lower_bound, const double ends[2]);

static inline const char *get_plural_suffix(size_t count) {
    return count == 1 ? "" : "s";
}

// Where a value lies on a scale: 0 at `low` and 1 at `high`.
double compute_scale_fraction(double low, double high, bool is_log_scale, double value);

// A comparison's count of evaluations, or of steps of `cost_step`, in evaluations or in cost.
double convert_steps(double count, double cost_step);
