// A number that is computed from variables, their properties and outputs.
#pragma once

#include "space/expression.h"

// The formula outputs that it names are expanded, so it reads only measured ones.
typedef struct {
    CompiledExpression *expression;
    size_t variable_count, output_count;
    const size_t *variables, *outputs; // the indices of those that it reads, ascending
} Formula;

// The variables must outlive the formula. An error quotes `text`.
[[nodiscard]] gasurr_status formula_parse(Formula *formula, const char *text, SymbolTable symbols,
                                          Arena *arena, gasurr_error *error);

// Whether it depends on the variables alone.
static inline bool formula_is_exact(const Formula *formula) {
    return formula->output_count == 0;
}

// Whether `outputs` has a finite value for each output that the formula reads.
bool formula_has_operands(const Formula *formula, const double *outputs);

// NaN if it lacks an operand, or has no finite value. `outputs` has a value for each of the
// problem's outputs, and may be nullptr if the formula is exact. Thread-safe.
double formula_evaluate(const Formula *formula, const double *x, const double *outputs);
