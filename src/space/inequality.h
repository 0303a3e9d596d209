// An inequality lhs <= rhs or lhs < rhs.
#pragma once

#include "space/expression.h"

typedef enum { SIDE_LHS = 1, SIDE_RHS = 2 } Side;

typedef struct {
    size_t variable_count;
    const size_t *variables; // the indices of those that it references
    const unsigned *sides;   // for each of them, a mask of Side
    size_t operation_count;  // roughly, in one evaluation
    bool is_strict;
    bool is_analytic; // as in Expression
    CompiledExpression *expression;
} Inequality;

// A chain such as 1 <= x + y <= 2 gives two inequalities, and so does an equality.
constexpr size_t MAX_CHAINED_INEQUALITIES = 2;

[[nodiscard]] gasurr_status inequality_parse(const char *text, SymbolTable symbols,
                                             Inequality inequalities[MAX_CHAINED_INEQUALITIES],
                                             size_t *count, Arena *arena, gasurr_error *error);

typedef struct {
    double lhs, rhs;
} InequalityValue;

// An inactive variable counts as 0. Thread-safe.
InequalityValue inequality_evaluate(const Inequality *inequality, const double *x);
