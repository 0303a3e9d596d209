#include "sheet/percent.h"

#include "sheet/cell_compare.h"

#include <math.h>

constexpr double MAX_OVERSHOOT = 2; // a value can plausibly exceed its bound by this factor

static bool is_within_bounds(const PercentContext *context, double value) {
    double tolerance = CELL_RELATIVE_TOLERANCE * fabs(value);
    return context->has_bounds && value + tolerance >= context->min &&
           value - tolerance <= context->max;
}

bool percent_is_bounded_fraction(const PercentContext *context, double percentage) {
    return context->configured == GASURR_PERCENT_AUTO && !is_within_bounds(context, percentage) &&
           is_within_bounds(context, percentage / 100);
}

const char *percent_find_ambiguity(const PercentContext *context, double percentage) {
    double limit = context->limit_magnitude, plain = context->plain_magnitude;
    if (context->configured != GASURR_PERCENT_AUTO || percentage == 0) {
        return nullptr;
    }
    if (percent_is_bounded_fraction(context, percentage)) {
        return limit > 1 && fabs(percentage) <= MAX_OVERSHOOT * limit
                   ? "it lies just outside the bounds"
               : plain > SCALE_MISMATCH * fmax(limit, 1)
                   ? "the column's plain numbers are not fractions"
                   : nullptr;
    }
    if (context->has_fraction) {
        return "the column's other percentages fit the bounds only as fractions";
    }
    if (is_within_bounds(context, percentage) && !is_within_bounds(context, percentage / 100)) {
        return nullptr;
    }
    if (plain > 0 && plain <= MAX_FRACTION) {
        return "the column's plain numbers, in the sheet or stored, look like fractions";
    }
    return limit > 0 && limit <= 1 && fabs(percentage) > SCALE_MISMATCH * limit
               ? "its limit in the config looks like a fraction"
               : nullptr;
}
