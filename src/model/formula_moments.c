#include "model/formula_moments.h"

FormulaMoments formula_compute_moments(const Formula *formula, const double *x,
                                       const SigmaPoints *operands, double max_deviation,
                                       double *values) {
    for (size_t k = 0; k < formula->output_count; k++) {
        values[formula->outputs[k]] = operands[k].center;
    }
    double center = formula_evaluate(formula, x, values);
    double shift = 0, variance = 0, gain2 = 0, loss2 = 0;
    for (size_t k = 0; k < formula->output_count && !isnan(center); k++) {
        double *value = &values[formula->outputs[k]];
        *value = operands[k].low;
        double below = formula_evaluate(formula, x, values) - center;
        *value = operands[k].high;
        double above = formula_evaluate(formula, x, values) - center;
        *value = operands[k].center;
        // An undefined side mirrors the other.
        below = clamp(isnan(below) ? -zero_if_absent(above) : below, -max_deviation, max_deviation);
        above = clamp(isnan(above) ? -below : above, -max_deviation, max_deviation);
        shift += (above + below) / 6;
        variance += square(above - below) / 12 + square(above + below) / 18;
        gain2 += square(fmax(fmax(above, below), 0));
        loss2 += square(fmin(fmin(above, below), 0));
    }
    return (FormulaMoments){center + shift, isnan(center) ? NAN : sqrt(variance),
                            center - sqrt(loss2), center + sqrt(gain2)};
}
