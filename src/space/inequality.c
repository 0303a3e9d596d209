#include "space/inequality.h"

static gasurr_status join_sides(Inequality *inequality, Expression lhs, Expression rhs,
                                size_t variable_count, Arena *arena, gasurr_error *error) {
    size_t *variables = NEW(arena, size_t, variable_count);
    unsigned *sides = NEW(arena, unsigned, variable_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < lhs.symbol_count; i++) {
        sides[lhs.symbols[i].index] |= SIDE_LHS;
    }
    for (size_t i = 0; i < rhs.symbol_count; i++) {
        sides[rhs.symbols[i].index] |= SIDE_RHS;
    }
    for (size_t v = 0; v < variable_count; v++) {
        if (sides[v]) {
            sides[inequality->variable_count] = sides[v];
            variables[inequality->variable_count++] = v;
        }
    }
    inequality->variables = variables;
    inequality->sides = sides;
    inequality->is_analytic = lhs.is_analytic && rhs.is_analytic;
    if (inequality->variable_count == 0) {
        return error_invalid(error, "the expression references no variable");
    }
    TRY(expression_compile(&inequality->expression, 2, (Expression[]){lhs, rhs}, arena, error));
    inequality->operation_count = expression_count_operations(inequality->expression);
    return GASURR_OK;
}

gasurr_status inequality_parse(const char *text, SymbolTable symbols,
                               Inequality inequalities[MAX_CHAINED_INEQUALITIES], size_t *count,
                               Arena *arena, gasurr_error *error) {
    TRY(expression_check_length(text, error));
    SCRATCH(scratch);
    Expression left;
    TRY(expression_scan(&left, &text, symbols, &scratch, error));
    for (*count = 0; *text && *count < MAX_CHAINED_INEQUALITIES; ++*count) {
        bool is_less = *text == '<', is_equality = *text == '=';
        if (is_equality && *count > 0) {
            break;
        }
        bool is_strict = text[1] != '=';
        text += is_strict ? 1 : 2;
        Expression right;
        TRY(expression_scan(&right, &text, symbols, &scratch, error));
        inequalities[*count] = (Inequality){.is_strict = is_strict};
        TRY(join_sides(&inequalities[*count], is_less ? left : right, is_less ? right : left,
                       symbols.count, arena, error));
        if (is_equality) {
            inequalities[++*count] = (Inequality){};
            TRY(join_sides(&inequalities[*count], left, right, symbols.count, arena, error));
        }
        left = right;
    }
    if (*count == 0 || *text) {
        return error_invalid(error, "expected one or two of <=, <, >= and >, or one ==");
    }
    return GASURR_OK;
}

InequalityValue inequality_evaluate(const Inequality *inequality, const double *x) {
    double sides[2];
    expression_evaluate(inequality->expression, x, nullptr, sides);
    return (InequalityValue){sides[0], sides[1]};
}
