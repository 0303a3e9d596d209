#include "space/projection.h"

#include <math.h>

constexpr size_t MAX_SWEEPS = 40;

// Exact projections converge slowly into a corner between constraints. After the first sweeps,
// over-relaxation ends in the interior (Motzkin and Schoenberg).
constexpr size_t EXACT_SWEEP_COUNT = 3;
constexpr double RELAXATION_FACTOR = 1.7;

// Each array has one value for each variable.
typedef struct {
    const Space *space;
    Projection kind;
    double *gradient;
    double *weights; // the diagonal preconditioner; 0 for a fixed variable
    double *direction;
} Projector;

double projection_get_local_range(const Space *space, size_t v, const double *x) {
    const Variable *domain = &space->domains[v];
    return domain->log && !space->mixture_by_variable[v] ? x[v] * log(domain->max / domain->min)
                                                         : domain->max - domain->min;
}

// Returns how much rounding to the grids could add to the residual.
static double compute_gradient(const Projector *projector, const InputConstraint *constraint,
                               double *x) {
    const Space *space = projector->space;
    for (size_t v = 0; v < space->variable_count; v++) {
        Interval bounds = space_get_free_bounds(space, v, x);
        bool is_fixed = projector->kind == PROJECT_CONTINUOUS && space->domains[v].level_count > 0;
        projector->weights[v] = bounds.low < bounds.high && !is_fixed
                                    ? square(projection_get_local_range(space, v, x))
                                    : 0;
        projector->gradient[v] = 0;
    }
    double rounding_margin = 0;
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        size_t v = constraint->inequality.variables[i];
        const Variable *domain = &space->domains[v];
        if (projector->weights[v] > 0) {
            projector->gradient[v] = input_constraint_compute_derivative(
                constraint, i, projection_get_local_range(space, v, x), x);
            rounding_margin += domain->level_count
                                   ? fabs(projector->gradient[v]) * (domain->max - domain->min) /
                                         (domain->level_count - 1)
                                   : 0;
        }
    }
    return rounding_margin / 2;
}

// The descent direction that keeps each mixture's sum.
static void compute_direction(const Projector *projector) {
    const Space *space = projector->space;
    for (size_t v = 0; v < space->variable_count; v++) {
        projector->direction[v] = -projector->weights[v] * projector->gradient[v];
    }
    for (const Mixture *m = space->mixtures; m < space->mixtures + space->mixture_count; m++) {
        double sum_change = 0, weight_sum = 0;
        for (size_t i = 0; i < m->component_count; i++) {
            sum_change += projector->direction[m->components[i]];
            weight_sum += projector->weights[m->components[i]];
        }
        for (size_t i = 0; i < m->component_count && weight_sum > 0; i++) {
            double *entry = &projector->direction[m->components[i]];
            double correction = sum_change * (projector->weights[m->components[i]] / weight_sum);
            *entry = fabs(*entry - correction) > 1e-12 * fabs(correction) ? *entry - correction : 0;
        }
    }
}

// Steps along the direction until the residual has fallen by `decrease` or a variable reaches a
// bound, which fixes that variable. Returns the remaining decrease.
static double step_to_bound(const Projector *projector, double decrease, double *x) {
    const Space *space = projector->space;
    double rate = 0, max_length = INFINITY;
    size_t blocking_index = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        if (projector->direction[v] != 0) {
            Interval bounds = space_get_free_bounds(space, v, x);
            double length_to_bound =
                ((projector->direction[v] > 0 ? bounds.high : bounds.low) - x[v]) /
                projector->direction[v];
            blocking_index = length_to_bound < max_length ? v : blocking_index;
            max_length = fmin(max_length, length_to_bound);
            rate -= projector->direction[v] * projector->gradient[v];
        }
    }
    if (!(rate > 0 && isfinite(rate))) {
        return 0;
    }
    double length = fmin(decrease / rate, max_length);
    for (size_t v = 0; v < space->variable_count; v++) {
        if (projector->direction[v] != 0) {
            Interval bounds = space_get_free_bounds(space, v, x);
            double bound = projector->direction[v] > 0 ? bounds.high : bounds.low;
            x[v] = v == blocking_index && length == max_length
                       ? bound
                       : clamp(x[v] + length * projector->direction[v], bounds.low, bounds.high);
        }
    }
    projector->weights[blocking_index] = 0;
    return length < max_length ? 0 : decrease - length * rate;
}

// False if the point did not move.
static bool project_onto_constraint(const Projector *projector, const InputConstraint *constraint,
                                    double factor, double *x) {
    if (constraint->forbidden.count) {
        return false;
    }
    ConstraintValue value = input_constraint_evaluate(constraint, x);
    bool has_margin = projector->kind == PROJECT_WITH_MARGIN;
    if (!isfinite(value.residual) || (!has_margin && value.residual < -value.rounding_error)) {
        return false;
    }
    double rounding_margin = compute_gradient(projector, constraint, x);
    double decrease = value.residual + (has_margin ? rounding_margin : 0);
    if (decrease < -value.rounding_error) {
        return false;
    }
    decrease = factor * decrease + 64 * value.rounding_error + 1e-14 * constraint->scale;
    for (size_t i = 0; i < projector->space->variable_count && decrease > 0; i++) {
        compute_direction(projector);
        decrease = step_to_bound(projector, decrease, x);
    }
    return input_constraint_evaluate(constraint, x).residual != value.residual;
}

bool projection_move_point(const Space *space, Projection kind, double *x) {
    double *workspace = space->workspace;
    Projector projector = {space, kind, workspace, workspace + space->variable_count,
                           workspace + 2 * space->variable_count};
    for (size_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        bool has_moved = false;
        for (size_t i = 0; i < space->constraint_count; i++) {
            const InputConstraint *constraint = &space->constraints[i];
            // Constant over-relaxation would oscillate between the sides of a thin band.
            bool is_exact = sweep < EXACT_SWEEP_COUNT || sweep % 2;
            has_moved |= project_onto_constraint(&projector, constraint,
                                                 is_exact ? 1 : RELAXATION_FACTOR, x);
        }
        if (!has_moved) {
            return sweep > 0;
        }
    }
    return true;
}
