// Checks points that were told rather than proposed, and so carry rounding and dosing error.
// docs/config.md states the tolerances.
#include "space/space.h"

constexpr double RELATIVE_TOLERANCE = 0.01;
constexpr double MAX_RELATIVE_TOLERANCE = 0.05;
constexpr double ZERO_TOLERANCE = 1e-3; // of the range, around a bound of 0

// Of a mixture's total. Rounding each component to a whole percent costs up to half of one.
constexpr double TOLERANCE_PER_COMPONENT = 0.005;
constexpr double MAX_TOTAL_TOLERANCE = 0.03;

// So that an error of exactly the tolerance passes, whatever its binary representation.
constexpr double INCLUSIVE = 1 + 1e-9;

// Dosing error scales with the value, and rounding with the range. Either alone is too generous
// for some variables: 1% of 373 K is much of a 20 K range, and 1% of 0.5 to 100 would admit 0.
static double compute_tolerance(const Variable *variable, double value) {
    double range = variable->declared_max - variable->min;
    double larger_scale = fmax(fabs(value), range), smaller_scale = fmin(fabs(value), range);
    double tolerance =
        smaller_scale > 0
            ? fmin(RELATIVE_TOLERANCE * larger_scale, MAX_RELATIVE_TOLERANCE * smaller_scale)
            : ZERO_TOLERANCE * range + RELATIVE_TOLERANCE * fabs(value);
    double limit = variable->labels ? 0 : variable->type == GASURR_INTEGER ? 0.5 : INFINITY;
    return INCLUSIVE * fmin(tolerance, limit);
}

static bool is_below(const Variable *variable, double value, double bound) {
    return value < bound && bound - value > compute_tolerance(variable, bound);
}

static bool is_above(const Variable *variable, double value, double bound) {
    return value > bound && value - bound > compute_tolerance(variable, bound);
}

bool space_is_out_of_bounds(const Variable *variable, double value) {
    return is_below(variable, value, variable->min) ||
           is_above(variable, value, variable->declared_max);
}

static gasurr_status check_bounds(const Variable *variable, double value, gasurr_error *error) {
    if (!space_is_out_of_bounds(variable, value)) {
        return GASURR_OK;
    }
    bool is_low = value < variable->min;
    return error_invalid(error, "\"%s\" is %.15g, %s of %.15g", variable->name, value,
                         is_low ? "below its min" : "above its max",
                         is_low ? variable->min : variable->declared_max);
}

// A trace of a component, within the tolerance of 0, counts as used or unused, whichever passes.
static gasurr_status check_used_components(const Space *space, const Mixture *mixture,
                                           const double *x, gasurr_error *error) {
    size_t used_count = mixture_count_used(mixture, x), trace_count = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        const Variable *variable = &space->variables[mixture->components[i]];
        double value = x[mixture->components[i]];
        if (!is_above(variable, value, 0)) {
            trace_count += value > 0;
        } else if (is_below(variable, value, mixture->min_if_used)) {
            return error_invalid(error, "\"%s\" is %.15g, below the min_if_used of %.15g",
                                 variable->name, value, mixture->min_if_used);
        }
    }
    bool has_too_few = used_count < mixture->min_used;
    if (has_too_few || used_count - trace_count > mixture->max_used) {
        return error_invalid(error, "the mixture with \"%s\" uses %zu component%s, but %s is %zu",
                             space->names[mixture->components[0]], used_count,
                             used_count == 1 ? "" : "s", has_too_few ? "at_least" : "at_most",
                             has_too_few ? mixture->min_used : mixture->max_used);
    }
    return GASURR_OK;
}

static gasurr_status check_mixture(const Space *space, const Mixture *mixture, const double *x,
                                   gasurr_error *error) {
    double fraction = clamp(TOLERANCE_PER_COMPONENT * (double)mixture_count_used(mixture, x),
                            RELATIVE_TOLERANCE, MAX_TOTAL_TOLERANCE);
    double residual = mixture_compute_sum_residual(mixture, x);
    if (!(fabs(residual) <= fraction * fabs(mixture->total) + mixture_get_tolerance(mixture))) {
        return error_invalid(error, "the mixture with \"%s\" sums to %.10g, but its total is %.15g",
                             space->names[mixture->components[0]], mixture->total - residual,
                             mixture->total);
    }
    return mixture->is_sparse ? check_used_components(space, mixture, x, error) : GASURR_OK;
}

// Whether errors of RELATIVE_TOLERANCE in the variables explain a violation, to first order. A
// `forbid` and a strict inequality exclude their boundary on purpose, so they have no tolerance.
static bool is_violation_tolerable(const Space *space, const InputConstraint *constraint,
                                   const double *x) {
    const Inequality *inequality = &constraint->inequality;
    SCRATCH(scratch);
    double *moved = COPY(&scratch, x, space->variable_count);
    if (!moved || constraint->forbidden.count || inequality->is_strict) {
        return false;
    }
    double residual = input_constraint_evaluate(constraint, x).residual, tolerance = 0;
    for (size_t i = 0; i < inequality->variable_count; i++) {
        size_t v = inequality->variables[i];
        const Variable *variable = &space->variables[v];
        double delta = variable->type == GASURR_INTEGER ? 0
                                                        : fmin(RELATIVE_TOLERANCE * fabs(x[v]),
                                                               compute_tolerance(variable, x[v]));
        moved[v] = x[v] + delta;
        double above = input_constraint_evaluate(constraint, moved).residual;
        moved[v] = x[v] - delta;
        double below = input_constraint_evaluate(constraint, moved).residual;
        moved[v] = x[v];
        tolerance += fmax(residual - fmin(above, below), 0);
    }
    return isfinite(residual) && residual <= INCLUSIVE * tolerance;
}

gasurr_status space_check_observation(const Space *space, const double *x, gasurr_error *error) {
    for (size_t v = 0; v < space->variable_count; v++) {
        TRY(space_check_presence(space, v, x, error));
        TRY(check_bounds(&space->variables[v], x[v], error));
    }
    for (size_t i = 0; i < space->mixture_count; i++) {
        TRY(check_mixture(space, &space->mixtures[i], x, error));
    }
    for (size_t i = 0; i < space->constraint_count; i++) {
        const InputConstraint *constraint = &space->constraints[i];
        if (input_constraint_compute_violation(constraint, x) > 0 &&
            !is_violation_tolerable(space, constraint, x)) {
            return error_invalid(error, "it violates the constraint \"%.200s\"", constraint->text);
        }
    }
    return GASURR_OK;
}
