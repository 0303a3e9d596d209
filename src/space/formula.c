#include "space/formula.h"

static size_t *list_indices(const Expression *expression, bool is_output, size_t index_count,
                            size_t *count, Arena *arena) {
    size_t *indices = NEW(arena, size_t, index_count);
    for (size_t i = 0; indices && i < expression->symbol_count; i++) {
        if (expression->symbols[i].is_output == is_output) {
            indices[expression->symbols[i].index] = true;
        }
    }
    for (size_t i = 0; indices && i < index_count; i++) {
        if (indices[i]) {
            indices[(*count)++] = i;
        }
    }
    return indices;
}

static gasurr_status compile_formula(Formula *formula, const char *text, SymbolTable symbols,
                                     Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    Expression expression;
    symbols.allows_measured = true;
    TRY(expression_scan_formula(&expression, text, symbols, &scratch, error));
    *formula = (Formula){};
    formula->variables =
        list_indices(&expression, false, symbols.count, &formula->variable_count, arena);
    formula->outputs =
        list_indices(&expression, true, symbols.output_count, &formula->output_count, arena);
    return expression_compile(&formula->expression, 1, &expression, arena, error);
}

gasurr_status formula_parse(Formula *formula, const char *text, SymbolTable symbols, Arena *arena,
                            gasurr_error *error) {
    gasurr_status status = compile_formula(formula, text, symbols, arena, error);
    return status == GASURR_INVALID && error
               ? error_invalid(error, "in \"%.200s\": %s", text, error->message)
               : status;
}

bool formula_has_operands(const Formula *formula, const double *outputs) {
    for (size_t k = 0; k < formula->output_count; k++) {
        if (!isfinite(outputs[formula->outputs[k]])) {
            return false;
        }
    }
    return true;
}

double formula_evaluate(const Formula *formula, const double *x, const double *outputs) {
    double value = NAN;
    if (formula_has_operands(formula, outputs)) {
        expression_evaluate(formula->expression, x, outputs, &value);
    }
    return isfinite(value) ? value : NAN;
}
