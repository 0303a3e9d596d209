#include "space/input_constraint.h"

#include "base/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// 0.1 + 0.2 <= 0.3 holds as it is printed, though not in binary.
constexpr double RELATIVE_ROUNDING_ERROR = 8 * DBL_EPSILON;

// Of an equality, relative to the magnitude of its terms. docs/config.md states it.
constexpr double EQUALITY_TOLERANCE = 1e-12;

constexpr size_t PROBE_COUNT = 33;

// Large enough that the offset hardly affects a weight, and a power of two to divide exactly.
constexpr double WEIGHT_PROBE_VALUE = 0x1p80;

static ConstraintValue evaluate_expression(const InputConstraint *constraint, const double *x) {
    InequalityValue sides = inequality_evaluate(&constraint->inequality, x);
    double residual = sides.lhs - sides.rhs;
    if (!isfinite(residual)) {
        return (ConstraintValue){residual < 0 ? -INFINITY : INFINITY, 0};
    }
    return (ConstraintValue){residual,
                             RELATIVE_ROUNDING_ERROR * (fabs(sides.lhs) + fabs(sides.rhs))};
}

static ConstraintValue evaluate_linear(const InputConstraint *constraint, const double *x) {
    ConstraintValue result = {constraint->offset, fabs(constraint->offset)};
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        double term =
            constraint->weights[i] * zero_if_absent(x[constraint->inequality.variables[i]]);
        result.residual += term;
        result.rounding_error += fabs(term);
    }
    result.rounding_error *= RELATIVE_ROUNDING_ERROR;
    return result;
}

// `x` is all zeros, before and after.
static void extract_weights(InputConstraint *constraint, double *weights, double *x) {
    constraint->offset = evaluate_expression(constraint, x).residual;
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        x[constraint->inequality.variables[i]] = WEIGHT_PROBE_VALUE;
        weights[i] =
            (evaluate_expression(constraint, x).residual - constraint->offset) / WEIGHT_PROBE_VALUE;
        x[constraint->inequality.variables[i]] = 0;
    }
    constraint->weights = weights;
}

// Finds the constraint's scale, and whether it is linear.
static gasurr_status probe_constraint(InputConstraint *constraint, SymbolTable symbols,
                                      Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    double *x = NEW(&scratch, double, symbols.count);
    double *weights = NEW(arena, double, constraint->inequality.variable_count);
    double *residuals = NEW(arena, double, PROBE_COUNT);
    if (!x || !weights || !residuals) {
        return error_no_memory(error);
    }
    extract_weights(constraint, weights, x);
    bool is_linear = constraint->inequality.is_analytic;
    Random random = {};
    double magnitudes[PROBE_COUNT];
    for (size_t k = 0; k < PROBE_COUNT; k++) {
        for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
            const Variable *variable = &symbols.variables[constraint->inequality.variables[i]];
            x[constraint->inequality.variables[i]] =
                variable->min + random_uniform(&random) * (variable->max - variable->min);
        }
        double residual = residuals[k] = evaluate_expression(constraint, x).residual;
        ConstraintValue linear_value = evaluate_linear(constraint, x);
        is_linear &= isfinite(linear_value.residual) &&
                     fabs(residual - linear_value.residual) <= linear_value.rounding_error;
        magnitudes[k] = isfinite(residual) ? fabs(residual) : 0;
    }
    qsort(magnitudes, PROBE_COUNT, sizeof *magnitudes, compare_numbers);
    constraint->scale = magnitudes[PROBE_COUNT / 2] > 0 ? magnitudes[PROBE_COUNT / 2] : 1;
    constraint->probe_residuals = residuals;
    constraint->weights = is_linear ? weights : nullptr;
    return GASURR_OK;
}

static bool has_conditional_side(const Inequality *inequality, const Conditions *when) {
    unsigned referenced_sides = 0, unconditional_sides = 0;
    for (size_t i = 0; i < inequality->variable_count; i++) {
        referenced_sides |= inequality->sides[i];
        unconditional_sides |= when[inequality->variables[i]].count ? 0 : inequality->sides[i];
    }
    return referenced_sides != unconditional_sides;
}

static gasurr_status init_forbid(InputConstraint *constraint, const gasurr_rule *spec,
                                 SymbolTable symbols, Arena *arena, gasurr_error *error) {
    *constraint = (InputConstraint){};
    TRY(conditions_init(&constraint->forbidden, spec->forbid, spec->forbid_count, symbols, arena,
                        error));
    size_t *variables = NEW(arena, size_t, spec->forbid_count);
    const char *text = conditions_format(constraint->forbidden, symbols.variables, arena);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < spec->forbid_count; i++) {
        variables[i] = constraint->forbidden.items[i].variable;
    }
    constraint->inequality =
        (Inequality){.variable_count = spec->forbid_count, .variables = variables};
    constraint->text = arena_format(arena, "never: %s", text);
    return arena_check(arena, error);
}

gasurr_status input_constraint_init(InputConstraint constraints[MAX_CHAINED_INEQUALITIES],
                                    size_t *count, const gasurr_rule *spec, SymbolTable symbols,
                                    const Conditions *when, Arena *arena, gasurr_error *error) {
    if (!spec->inequality == !spec->forbid_count) {
        return error_invalid(error, "a constraint needs either an inequality or values to forbid");
    }
    if (!spec->inequality) {
        *count = 1;
        return init_forbid(constraints, spec, symbols, arena, error);
    }
    Inequality inequalities[MAX_CHAINED_INEQUALITIES];
    gasurr_status status =
        inequality_parse(spec->inequality, symbols, inequalities, count, arena, error);
    if (status == GASURR_INVALID && error) {
        return error_invalid(error, "in \"%.200s\": %s", spec->inequality, error->message);
    }
    TRY(status);
    for (size_t i = 0; i < *count; i++) {
        constraints[i] =
            (InputConstraint){.text = arena_strdup(arena, spec->inequality),
                              .inequality = inequalities[i],
                              .is_conditional = has_conditional_side(&inequalities[i], when)};
        TRY(probe_constraint(&constraints[i], symbols, arena, error));
    }
    return arena_check(arena, error);
}

// Whether one residual is a negative multiple of the other.
static bool are_opposite(const InputConstraint *a, const InputConstraint *b) {
    size_t count = a->inequality.variable_count;
    if (count != b->inequality.variable_count ||
        memcmp(a->inequality.variables, b->inequality.variables, count * sizeof(size_t)) != 0) {
        return false;
    }
    size_t defined_count = 0;
    for (size_t k = 0; k < PROBE_COUNT; k++) {
        double first = a->probe_residuals[k] / a->scale, second = b->probe_residuals[k] / b->scale;
        bool is_defined = isfinite(first) || isfinite(second);
        if (is_defined &&
            !(fabs(first + second) <= 1e-10 * (1 + fmin(fabs(first), fabs(second))))) {
            return false;
        }
        defined_count += is_defined;
    }
    return defined_count > 0;
}

static bool can_pair(const InputConstraint *constraint) {
    return constraint->role == ROLE_INEQUALITY && !constraint->forbidden.count &&
           !constraint->inequality.is_strict;
}

bool input_constraint_pair_opposites(InputConstraint *constraints, size_t count) {
    bool has_equality = false;
    for (InputConstraint *a = constraints; a < constraints + count; a++) {
        for (InputConstraint *b = a + 1; b < constraints + count && can_pair(a); b++) {
            if (can_pair(b) && are_opposite(a, b)) {
                a->role = ROLE_EQUALITY;
                b->role = ROLE_OPPOSITE;
                has_equality = true;
            }
        }
    }
    return has_equality;
}

static bool has_inactive_side(const Inequality *inequality, const double *x) {
    unsigned referenced_sides = 0, active_sides = 0;
    for (size_t i = 0; i < inequality->variable_count; i++) {
        referenced_sides |= inequality->sides[i];
        active_sides |= isnan(x[inequality->variables[i]]) ? 0 : inequality->sides[i];
    }
    return referenced_sides != active_sides;
}

ConstraintValue input_constraint_evaluate(const InputConstraint *constraint, const double *x) {
    if (constraint->is_conditional && has_inactive_side(&constraint->inequality, x)) {
        return (ConstraintValue){-INFINITY, 0};
    }
    return constraint->weights ? evaluate_linear(constraint, x)
                               : evaluate_expression(constraint, x);
}

double input_constraint_compute_derivative(const InputConstraint *constraint, size_t i, double span,
                                           double *x) {
    if (constraint->weights) {
        return constraint->weights[i];
    }
    double *value = &x[constraint->inequality.variables[i]];
    double original = *value, step = 1e-6 * span;
    *value = original + step;
    double above = evaluate_expression(constraint, x).residual;
    *value = original - step;
    double below = evaluate_expression(constraint, x).residual;
    *value = original;
    return isfinite(above - below) && step > 0 ? (above - below) / (2 * step) : 0;
}

// The terms of a * b - 2 == 0 cancel, so its sides do not show their magnitude. This does.
static double compute_sensitivity(const InputConstraint *constraint, const double *x) {
    const Inequality *inequality = &constraint->inequality;
    SCRATCH(scratch);
    double *moved = COPY(&scratch, x, inequality->variables[inequality->variable_count - 1] + 1);
    double sum = 0;
    for (size_t i = 0; moved && i < inequality->variable_count; i++) {
        double magnitude = fabs(zero_if_absent(x[inequality->variables[i]]));
        sum +=
            magnitude * fabs(input_constraint_compute_derivative(constraint, i, magnitude, moved));
    }
    return sum;
}

bool input_constraint_is_negligible(const InputConstraint *constraint, const double *x,
                                    double residual) {
    double magnitude =
        input_constraint_evaluate(constraint, x).rounding_error / RELATIVE_ROUNDING_ERROR;
    return fabs(residual) <= EQUALITY_TOLERANCE * magnitude ||
           (!constraint->weights && fabs(residual) <= 1e-9 * constraint->scale &&
            fabs(residual) <= EQUALITY_TOLERANCE * compute_sensitivity(constraint, x));
}

double input_constraint_compute_violation(const InputConstraint *constraint, const double *x) {
    if (constraint->forbidden.count) {
        return conditions_hold(constraint->forbidden, x);
    }
    ConstraintValue result = input_constraint_evaluate(constraint, x);
    bool is_satisfied = constraint->inequality.is_strict ? result.residual < -result.rounding_error
                                                         : result.residual <= result.rounding_error;
    is_satisfied = is_satisfied || (constraint->role != ROLE_INEQUALITY &&
                                    input_constraint_is_negligible(constraint, x, result.residual));
    return is_satisfied ? 0 : clamp(result.residual / constraint->scale, 1e-100, 1e100);
}
