#include "history/formulas.h"

#include <float.h>

size_t outputs_find_measured(const Outputs *outputs, size_t index) {
    const Formula *formula = outputs_get_formula(outputs, index);
    if (!formula || !formula_is_exact(formula)) {
        return formula ? formula->outputs[0] : index;
    }
    size_t first = 0;
    while (first < outputs->count && !output_is_required(&outputs->items[first])) {
        first++;
    }
    return first;
}

gasurr_status outputs_attach_formulas(Outputs *outputs, const OutputFormula *formulas,
                                      size_t *invalid_index, gasurr_error *error) {
    gasurr_output *items = (gasurr_output *)outputs->items;
    outputs->formulas = formulas;
    for (size_t i = 0; formulas && i < outputs->count; i++) {
        bool is_needed = output_has_goal_or_limit(&items[i]);
        for (size_t k = 0; is_needed && k < formulas[i].formula.output_count; k++) {
            items[formulas[i].formula.outputs[k]].required = true;
        }
    }
    outputs->noise_index = outputs_find_measured(outputs, outputs->first_objective);
    if (outputs->noise_index < outputs->count) {
        return GASURR_OK;
    }
    *(invalid_index ? invalid_index : &(size_t){}) = outputs->first_objective;
    return error_invalid(error, "every goal and limit is on a formula of the variables alone; "
                                "expected one that depends on a measured output");
}

// The input constraints tolerate rounding error, so a point that meets them is within the limits.
double outputs_compute_formula(const Outputs *outputs, size_t index, const double *x,
                               const double *values) {
    const gasurr_output *output = &outputs->items[index];
    const OutputFormula *self = &outputs->formulas[index];
    double value = formula_evaluate(&self->formula, x, values);
    value = isnan(value) ? NAN : variable_round_to_digits(value, DBL_DIG) + 0.0;
    bool is_rounding_error =
        formula_is_exact(&self->formula) && output_compute_violation(output, value) > 0;
    for (size_t i = 0; is_rounding_error && i < self->constraint_count; i++) {
        is_rounding_error = input_constraint_compute_violation(&self->constraints[i], x) == 0;
    }
    return !is_rounding_error                       ? value
           : output->has_min && value < output->min ? output->min
                                                    : output->max;
}

void outputs_compute_formulas(const Outputs *outputs, const double *x, double *values) {
    for (size_t i = 0; outputs->formulas && i < outputs->count; i++) {
        if (outputs->items[i].formula) {
            values[i] = x ? outputs_compute_formula(outputs, i, x, values) : NAN;
        }
    }
}
