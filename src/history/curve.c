#include "history/curve.h"

void curve_copy_data(gasurr_output *output, Arena *arena) {
    size_t length = output->curve_length <= MAX_CURVE_LENGTH ? output->curve_length : 0;
    output->curve = output->curve ? COPY(arena, output->curve, length) : nullptr;
    output->weights = output->weights ? COPY(arena, output->weights, length) : nullptr;
}

static gasurr_status check_curve(const gasurr_output *output, gasurr_error *error) {
    if (!output->curve || output->curve_length == 0 || output->curve_length > MAX_CURVE_LENGTH) {
        return error_invalid(error, "the curve has %zu values; expected 1 to %zu",
                             output->curve ? output->curve_length : 0, MAX_CURVE_LENGTH);
    }
    if (output->goal != GASURR_MINIMIZE || output->formula || output->has_range) {
        return error_invalid(error, "a curve's sum of squares is minimised, and it can have "
                                    "neither a formula nor a range");
    }
    bool has_weight = false;
    for (size_t i = 0; i < output->curve_length; i++) {
        double weight = output->weights ? output->weights[i] : 1;
        if (!isfinite(output->curve[i]) || !isfinite(weight) || weight < 0) {
            return error_invalid(error,
                                 "value %zu of the curve is %g, with a weight of %g; expected "
                                 "finite numbers, and a weight of 0 or more",
                                 i + 1, output->curve[i], weight);
        }
        has_weight |= weight > 0;
    }
    return has_weight ? GASURR_OK : error_invalid(error, "every weight is 0; expected one above 0");
}

gasurr_status curve_check_definition(const gasurr_output *output, gasurr_error *error) {
    gasurr_status status =
        output->curve || output->curve_length ? check_curve(output, error) : GASURR_OK;
    return status == GASURR_INVALID && error
               ? error_invalid(error, "output \"%s\": %s", output->name, error->message)
               : status;
}

size_t curve_get_offset(const Outputs *outputs, size_t index) {
    size_t offset = 0;
    for (size_t i = 0; i < index; i++) {
        offset += outputs->items[i].curve_length;
    }
    return offset;
}

double curve_compute_sum_of_squares(const gasurr_output *output, const double *values) {
    double sum = 0;
    for (size_t i = 0; i < output->curve_length; i++) {
        sum += square(curve_compute_residual(output, values, i));
    }
    return isfinite(sum) ? sum : NAN;
}
