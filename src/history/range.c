#include "history/range.h"

#include "base/number.h"

#include <math.h>

// Noise can put a true measurement slightly outside, such as a yield of 101.2.
constexpr double TOLERANCE_FRACTION = 0.1;

// A half-open range has no width, so the magnitudes of its bound and of the limits give the scale.
static double compute_tolerance(const gasurr_output *output) {
    double scale = output->range[1] - output->range[0];
    if (isinf(scale)) {
        scale = fmin(fabs(output->range[0]), fabs(output->range[1]));
        scale = fmax(scale, output->has_min ? fabs(output->min) : 0);
        scale = fmax(scale, output->has_max ? fabs(output->max) : 0);
        scale = fmax(scale, output->goal == GASURR_MATCH ? fabs(output->match) : 0);
    }
    return TOLERANCE_FRACTION * (scale > 0 ? scale : 1);
}

gasurr_status range_check_definition(const gasurr_output *output, gasurr_error *error) {
    if (!output->has_range) {
        return GASURR_OK;
    }
    double low = output->range[0], high = output->range[1];
    if (!(low < high)) {
        return error_invalid(error, "output \"%s\": range is [%g, %g]; expected low, then high",
                             output->name, low, high);
    }
    bool is_match_outside =
        output->goal == GASURR_MATCH && (output->match < low || output->match > high);
    if ((output->has_min && output->min > high) || (output->has_max && output->max < low) ||
        is_match_outside) {
        return error_invalid(error, "output \"%s\": no value in the range [%g, %g] meets its %s",
                             output->name, low, high, is_match_outside ? "match" : "min or max");
    }
    return GASURR_OK;
}

gasurr_status range_check_value(const gasurr_output *output, double value, gasurr_error *error) {
    if (!output->has_range || output->formula || !isfinite(value)) {
        return GASURR_OK;
    }
    double tolerance = compute_tolerance(output);
    if (value >= output->range[0] - tolerance && value <= output->range[1] + tolerance) {
        return GASURR_OK;
    }
    return error_invalid(
        error, "%s is %s, outside its range [%.15g, %.15g] by more than the tolerance of %g",
        output->name, number_format(value).text, output->range[0], output->range[1], tolerance);
}

gasurr_status range_check_values(const Outputs *outputs, const double *values,
                                 gasurr_error *error) {
    for (size_t i = 0; values && i < outputs->count; i++) {
        TRY(range_check_value(&outputs->items[i], values[i], error));
    }
    return GASURR_OK;
}
