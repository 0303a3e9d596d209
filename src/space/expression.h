// Arithmetic on variables, their properties and outputs, compiled by muParser.
#pragma once

#include "space/variable.h"

typedef struct CompiledExpression CompiledExpression;

// A value that an expression reads.
typedef struct {
    size_t index; // of a variable, or of a measured output
    bool is_output;
    const Variable *variable; // only with a property
    const double *property;   // optional: the value for each level of `variable`
} Symbol;

// An expression in muParser's syntax, with every formula output replaced by its formula.
typedef struct {
    const char *text;
    size_t symbol_count;
    const Symbol *symbols; // distinct
    bool is_analytic;      // only arithmetic, so probing a few points decides linearity
} Expression;

// An error unless `text` is short enough to be scanned.
[[nodiscard]] gasurr_status expression_check_length(const char *text, gasurr_error *error);

// Advances `*cursor` to the end of the text, or to the first comparison outside parentheses.
[[nodiscard]] gasurr_status expression_scan(Expression *expression, const char **cursor,
                                            SymbolTable symbols, Arena *arena, gasurr_error *error);

// Scans all of a formula, which has no comparison outside parentheses.
[[nodiscard]] gasurr_status expression_scan_formula(Expression *expression, const char *text,
                                                    SymbolTable symbols, Arena *arena,
                                                    gasurr_error *error);

// Compiles `count` expressions into one, which has a result for each. The variables must outlive
// it.
[[nodiscard]] gasurr_status expression_compile(CompiledExpression **compiled, size_t count,
                                               const Expression *expressions, Arena *arena,
                                               gasurr_error *error);

// Roughly, in one evaluation.
size_t expression_count_operations(const CompiledExpression *compiled);

// An inactive variable and its properties count as 0. `outputs` may be nullptr if none is read.
// Thread-safe.
void expression_evaluate(CompiledExpression *compiled, const double *x, const double *outputs,
                         double *results);
