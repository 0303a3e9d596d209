#include "history/margin.h"

#include <math.h>

double margin_get_unit(const gasurr_output *output, ValueExtent extent) {
    double width = extent.high > extent.low ? extent.high - extent.low : INFINITY;
    width = output->has_min && output->has_max ? fmin(width, output->max - output->min) : width;
    return width > 0 && isfinite(width) ? width : 1;
}

bool margin_update_extents(const Outputs *outputs, ValueExtent *extents, const double *values) {
    bool has_changed = false;
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        if (output_has_constraint(output)) {
            ValueExtent old = extents[i];
            extents[i] = (ValueExtent){true, old.has_value ? fmin(old.low, values[i]) : values[i],
                                       old.has_value ? fmax(old.high, values[i]) : values[i]};
            has_changed |= margin_get_unit(output, old) != margin_get_unit(output, extents[i]);
        }
    }
    return has_changed;
}

double margin_compute(const Outputs *outputs, const ValueExtent *extents, const double *values) {
    double margin = INFINITY;
    for (size_t i = 0; i < outputs->count; i++) {
        const gasurr_output *output = &outputs->items[i];
        double distance = fmin(output->has_min ? values[i] - output->min : INFINITY,
                               output->has_max ? output->max - values[i] : INFINITY);
        margin = fmin(margin, distance / margin_get_unit(output, extents[i]));
    }
    return margin;
}
