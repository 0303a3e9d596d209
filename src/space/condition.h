// Predicates on the values of variables, for `when` and `forbid`.
#pragma once

#include "space/variable.h"

typedef struct {
    size_t variable;
    size_t value_count; // of `values`; 0 for a range
    const double *values;
    double low, high;
} Condition;

typedef struct {
    size_t count;
    const Condition *items;
} Conditions;

[[nodiscard]] gasurr_status conditions_init(Conditions *conditions, const gasurr_condition *spec,
                                            size_t count, SymbolTable symbols, Arena *arena,
                                            gasurr_error *error);

// Whether all hold. A condition on an inactive variable is false.
bool conditions_hold(Conditions conditions, const double *x);

// Such as: metal is Co or Ni and temp is at least 80. nullptr if memory ran out.
[[nodiscard]] char *conditions_format(Conditions conditions, const Variable *variables,
                                      Arena *arena);
