// The formulas of a problem's outputs. One that depends on the variables alone is exact, and its
// limits are input constraints.
#pragma once

#include "space/formula.h"
#include "space/input_constraint.h"

typedef struct {
    Formula formula; // its `expression` is nullptr for a measured output
    size_t constraint_count;
    InputConstraint constraints[2];
} OutputFormula;

// Compiles the formula of each of `symbols.outputs`; `*formulas` is nullptr if none has one. On
// GASURR_INVALID, `*invalid_index` is the output's.
[[nodiscard]] gasurr_status output_formulas_init(const OutputFormula **formulas,
                                                 SymbolTable symbols, const Conditions *when,
                                                 Arena *arena, size_t *invalid_index,
                                                 gasurr_error *error);
