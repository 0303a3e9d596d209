// The values of formula outputs, which are computed whenever a trial is loaded and never stored.
#pragma once

#include "history/outputs.h"

// Completes outputs_init() with the `formulas` of the problem's Space. `invalid_index` is optional.
[[nodiscard]] gasurr_status outputs_attach_formulas(Outputs *outputs, const OutputFormula *formulas,
                                                    size_t *invalid_index, gasurr_error *error);

// nullptr for a measured output.
static inline const Formula *outputs_get_formula(const Outputs *outputs, size_t index) {
    return outputs->items[index].formula ? &outputs->formulas[index].formula : nullptr;
}

static inline bool outputs_is_exact(const Outputs *outputs, size_t index) {
    return outputs->items[index].formula && formula_is_exact(&outputs->formulas[index].formula);
}

// The output itself if it is measured. Else the first that its formula reads, or that any needs.
size_t outputs_find_measured(const Outputs *outputs, size_t index);

// One formula's value, without the rounding error of its last digits; NaN if it has none.
double outputs_compute_formula(const Outputs *outputs, size_t index, const double *x,
                               const double *values);

// Overwrites the value of each formula output; with NaN if `x` is nullptr.
void outputs_compute_formulas(const Outputs *outputs, const double *x, double *values);
