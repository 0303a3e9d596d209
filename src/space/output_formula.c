#include "space/output_formula.h"

#include "base/random.h"

#include <string.h>

constexpr size_t DOMAIN_PROBE_COUNT = 256;

constexpr size_t MAX_FORMULA_BYTES = 100'000; // of all formulas

// Of all formulas, once those that they name are expanded.
constexpr size_t MAX_OPERATION_COUNT = 100'000;

// A third of the probed values lie at each bound, where a division by 0 is likeliest.
static bool may_be_undefined(const Formula *formula, SymbolTable symbols, const Conditions *when,
                             double *x) {
    Random random = {};
    for (size_t k = 0; k < DOMAIN_PROBE_COUNT; k++) {
        for (size_t i = 0; i < formula->variable_count; i++) {
            size_t v = formula->variables[i];
            x[v] = when[v].count && random_index(&random, 4) == 0
                       ? NAN
                       : variable_from_unit(&symbols.variables[v], 3 * random_uniform(&random) - 1);
        }
        if (isnan(formula_evaluate(formula, x, nullptr))) {
            return true;
        }
    }
    return false;
}

static gasurr_status add_constraint(OutputFormula *self, const char *inequality, const char *text,
                                    SymbolTable symbols, const Conditions *when, Arena *arena,
                                    gasurr_error *error) {
    TRY(arena_check(arena, error));
    InputConstraint constraints[MAX_CHAINED_INEQUALITIES];
    TRY(input_constraint_init(constraints, &(size_t){}, &(gasurr_rule){.inequality = inequality},
                              symbols, when, arena, error));
    constraints->text = text;
    constraints->is_conditional = false; // the output has a value without its variables too
    self->constraints[self->constraint_count++] = *constraints;
    return GASURR_OK;
}

// Adding 0 times an infinite value makes it undefined, which violates any inequality. min()
// keeps the constraint from being taken for linear.
static gasurr_status add_constraints(OutputFormula *self, const gasurr_output *output,
                                     SymbolTable symbols, const Conditions *when, Arena *arena,
                                     gasurr_error *error) {
    SCRATCH(scratch);
    double *x = NEW(&scratch, double, symbols.count);
    TRY(arena_check(&scratch, error));
    const char *guard = may_be_undefined(&self->formula, symbols, when, x)
                            ? arena_format(&scratch, " + min(0, 0 * (%s))", output->formula)
                            : "";
    TRY(arena_check(&scratch, error));
    const double limits[] = {output->has_min ? output->min : NAN,
                             output->has_max ? output->max : NAN};
    for (size_t side = 0; side < COUNT_OF(limits); side++) {
        const char *limit =
            arena_format(arena, "%s %s", side ? "<=" : ">=", number_format(limits[side]).text);
        TRY(arena_check(arena, error));
        TRY(isfinite(limits[side])
                ? add_constraint(self,
                                 arena_format(arena, "%s%s %s", output->formula, guard, limit),
                                 arena_format(arena, "%s %s", output->name, limit), symbols, when,
                                 arena, error)
                : GASURR_OK);
    }
    return *guard && self->constraint_count == 0
               ? add_constraint(self, arena_format(arena, "0%s <= 1", guard),
                                arena_format(arena, "%s has a value", output->name), symbols, when,
                                arena, error)
               : GASURR_OK;
}

// An error in a formula that another names belongs to its own output, so each is first checked with
// the others unexpanded.
static gasurr_status check_own_text(SymbolTable symbols, size_t *invalid_index,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    const gasurr_output *outputs = symbols.outputs;
    gasurr_output *unexpanded = COPY(&scratch, outputs, symbols.output_count);
    TRY(arena_check(&scratch, error));
    for (size_t o = 0, byte_count = 0; o < symbols.output_count; o++) {
        byte_count += outputs[o].formula ? strlen(outputs[o].formula) : 0;
        if (byte_count > MAX_FORMULA_BYTES) {
            *invalid_index = o;
            return error_invalid(error,
                                 "the formulas are too long; expected at most %zu bytes in all",
                                 MAX_FORMULA_BYTES);
        }
        unexpanded[o].formula = nullptr;
    }
    symbols.outputs = unexpanded;
    for (size_t o = 0; o < symbols.output_count; o++) {
        SCRATCH(arena);
        *invalid_index = o;
        TRY(outputs[o].formula
                ? formula_parse(&(Formula){}, outputs[o].formula, symbols, &arena, error)
                : GASURR_OK);
    }
    return GASURR_OK;
}

gasurr_status output_formulas_init(const OutputFormula **formulas, SymbolTable symbols,
                                   const Conditions *when, Arena *arena, size_t *invalid_index,
                                   gasurr_error *error) {
    OutputFormula *items = nullptr;
    TRY(check_own_text(symbols, invalid_index, error));
    for (size_t o = 0, operation_count = 0; o < symbols.output_count; o++) {
        const gasurr_output *output = &symbols.outputs[o];
        if (!output->formula) {
            continue;
        }
        items = items ? items : NEW(arena, OutputFormula, symbols.output_count);
        TRY(arena_check(arena, error));
        *invalid_index = o;
        Formula *formula = &items[o].formula;
        TRY(formula_parse(formula, output->formula, symbols, arena, error));
        operation_count += expression_count_operations(formula->expression);
        if (operation_count > MAX_OPERATION_COUNT) {
            return error_invalid(error,
                                 "the formulas are too long; expected at most %zu "
                                 "operations in all, with each named formula expanded",
                                 MAX_OPERATION_COUNT);
        }
        TRY(formula_is_exact(formula)
                ? add_constraints(&items[o], output, symbols, when, arena, error)
                : GASURR_OK);
    }
    *formulas = items;
    return GASURR_OK;
}
