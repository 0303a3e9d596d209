#include "space/newton.h"

#include "numeric/vector.h"
#include "space/projection.h"

#include <string.h>

// Besides one for each variable that reaches a bound.
constexpr size_t MAX_ITERATIONS = 50;

// How often the variables that reached a bound are freed again, when no step remains.
constexpr size_t MAX_RELEASE_COUNT = 2;

constexpr double RANK_TOLERANCE = 1e-7; // of a gradient's norm
constexpr double MAX_LOG_SCALE_GROWTH = 4;
constexpr int ISOLATED_SOLUTION_DIGITS = 13;

bool newton_init(NewtonSolver *solver, const Space *space, Arena *arena) {
    size_t count = space->variable_count;
    size_t max_rank = min_size(count, space->constraint_count + space->mixture_count);
    *solver = (NewtonSolver){.space = space,
                             .is_fixed = NEW(arena, bool, count),
                             .scales = NEW(arena, double, count),
                             .step = NEW(arena, double, count),
                             .basis = NEW(arena, double, ((max_rank + 1) * count))};
    return !arena->failed;
}

static double *clear_gradient(const NewtonSolver *solver) {
    size_t count = solver->space->variable_count;
    return memset(&solver->basis[solver->rank * count], 0, count * sizeof(double));
}

// Extends the step so that it cancels `residual` to first order, without disturbing the earlier
// rows. A row that depends on those is skipped.
static void add_row(NewtonSolver *solver, double *gradient, double residual) {
    size_t count = solver->space->variable_count;
    residual += vector_dot(count, gradient, solver->step);
    double min_norm = RANK_TOLERANCE * sqrt(vector_dot(count, gradient, gradient));
    double norm = vector_orthonormalize(count, solver->rank, solver->basis, gradient);
    if (norm > min_norm && solver->rank < count) {
        for (size_t v = 0; v < count; v++) {
            solver->step[v] -= residual / norm * gradient[v];
        }
        solver->rank++;
    }
}

static void add_constraint(NewtonSolver *solver, const InputConstraint *constraint, double residual,
                           double *x) {
    double *gradient = clear_gradient(solver);
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        size_t v = constraint->inequality.variables[i];
        double scale = solver->scales[v];
        gradient[v] =
            scale > 0 ? scale * input_constraint_compute_derivative(constraint, i, scale, x) : 0;
    }
    add_row(solver, gradient, residual);
}

// Each of these three adds its rows, and returns whether `x` already satisfies them.

static bool add_mixtures(NewtonSolver *solver, const double *x) {
    const Space *space = solver->space;
    bool is_solved = true;
    for (const Mixture *m = space->mixtures; m < space->mixtures + space->mixture_count; m++) {
        double *gradient = clear_gradient(solver), residual = mixture_compute_sum_residual(m, x);
        for (size_t i = 0; i < m->component_count; i++) {
            gradient[m->components[i]] = solver->scales[m->components[i]];
        }
        add_row(solver, gradient, -residual);
        is_solved &= fabs(residual) <= 1e-4 * mixture_get_tolerance(m);
    }
    return is_solved;
}

static bool add_equalities(NewtonSolver *solver, double *x) {
    bool is_solved = true;
    for (size_t i = 0; i < solver->space->constraint_count; i++) {
        const InputConstraint *constraint = &solver->space->constraints[i];
        double residual = constraint->role == ROLE_EQUALITY
                              ? input_constraint_evaluate(constraint, x).residual
                              : -INFINITY;
        if (isfinite(residual)) {
            add_constraint(solver, constraint, residual, x);
            is_solved &= input_constraint_is_negligible(constraint, x, 4 * residual);
        }
        is_solved &= residual < INFINITY;
    }
    return is_solved;
}

// The violated ones, and then those on whose boundary `x` lies, which a step must not violate. The
// target lies just inside, so that the printed values satisfy them.
static bool add_inequalities(NewtonSolver *solver, double *x) {
    bool is_solved = true;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < solver->space->constraint_count; i++) {
            const InputConstraint *constraint = &solver->space->constraints[i];
            if (constraint->role != ROLE_INEQUALITY || constraint->forbidden.count) {
                continue;
            }
            ConstraintValue value = input_constraint_evaluate(constraint, x);
            bool is_violated = input_constraint_compute_violation(constraint, x) > 0;
            double margin = 64 * value.rounding_error + 1e-14 * constraint->scale;
            if (isfinite(value.residual) && value.residual > -2 * margin &&
                is_violated == (pass == 0)) {
                add_constraint(solver, constraint, is_violated ? value.residual + margin : 0, x);
            }
            is_solved &= !is_violated;
        }
    }
    return is_solved;
}

static void free_variables(const NewtonSolver *solver, const double *x) {
    for (size_t v = 0; v < solver->space->variable_count; v++) {
        Interval bounds = space_get_free_bounds(solver->space, v, x);
        solver->scales[v] = bounds.low < bounds.high && !solver->is_fixed[v];
    }
}

// True if `x` is a solution already.
static bool compute_step(NewtonSolver *solver, double *x) {
    for (size_t v = 0; v < solver->space->variable_count; v++) {
        solver->scales[v] =
            solver->scales[v] > 0 ? projection_get_local_range(solver->space, v, x) : 0;
        solver->step[v] = 0;
    }
    solver->rank = 0;
    bool is_solved = add_mixtures(solver, x);
    is_solved &= add_equalities(solver, x);
    return (solver->is_interior || add_inequalities(solver, x)) && is_solved;
}

typedef struct {
    double length;         // as a fraction of the step
    size_t blocking_index; // of the variable that reaches a bound there, or SIZE_MAX
    double bound;
} StepLimit;

static StepLimit limit_step(const NewtonSolver *solver, const double *x) {
    const Space *space = solver->space;
    StepLimit limit = {1, SIZE_MAX, 0};
    for (size_t v = 0; v < space->variable_count; v++) {
        double change = solver->step[v] * solver->scales[v];
        if (change == 0) {
            continue;
        }
        Interval bounds = space_get_free_bounds(space, v, x);
        double bound = change > 0 ? bounds.high : bounds.low;
        if (space->domains[v].log && change * limit.length > MAX_LOG_SCALE_GROWTH * x[v]) {
            limit = (StepLimit){MAX_LOG_SCALE_GROWTH * x[v] / change, SIZE_MAX, 0};
        }
        if ((bound - x[v]) / change < limit.length) {
            limit = (StepLimit){(bound - x[v]) / change, v, bound};
        }
    }
    return limit;
}

// False if the step is too short to matter, or undefined.
static bool take_step(const NewtonSolver *solver, StepLimit limit, double *x) {
    bool has_moved = limit.blocking_index != SIZE_MAX;
    for (size_t v = 0; v < solver->space->variable_count; v++) {
        double change = limit.length * solver->step[v] * solver->scales[v];
        if (change != 0 && isfinite(change)) {
            Interval bounds = space_get_free_bounds(solver->space, v, x);
            has_moved |= fabs(change) > 1e-15 * fabs(x[v]);
            // No relative tolerance would accept the rounding error of a root at 0.
            double moved = fabs(x[v] + change) > 1e-9 * fabs(x[v]) ? x[v] + change : 0;
            x[v] = clamp(moved, bounds.low, bounds.high);
        }
    }
    if (limit.blocking_index != SIZE_MAX) {
        x[limit.blocking_index] = limit.bound;
        solver->scales[limit.blocking_index] = 0;
    }
    return has_moved;
}

bool newton_solve(NewtonSolver *solver, double *x) {
    const Space *space = solver->space;
    size_t release_count = 0, blocked_count = 0;
    free_variables(solver, x);
    for (size_t i = 0; i < MAX_ITERATIONS + space->variable_count; i++) {
        if (compute_step(solver, x)) {
            return true;
        }
        StepLimit limit = limit_step(solver, x);
        if (limit.blocking_index != SIZE_MAX) {
            if (solver->is_interior && space->domains[limit.blocking_index].level_count == 0) {
                return false;
            }
            blocked_count++;
        }
        if (!take_step(solver, limit, x)) {
            if (blocked_count < 2 || release_count++ == MAX_RELEASE_COUNT) {
                return false;
            }
            free_variables(solver, x);
        }
    }
    return false;
}

void newton_round_isolated_solution(const NewtonSolver *solver, double *x) {
    const Space *space = solver->space;
    size_t free_count = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        free_count += solver->scales[v] > 0;
    }
    SCRATCH(scratch);
    double *rounded =
        free_count == solver->rank ? COPY(&scratch, x, space->variable_count) : nullptr;
    for (size_t v = 0; rounded && v < space->variable_count; v++) {
        if (solver->scales[v] > 0) {
            rounded[v] = variable_round_to_digits(x[v] + solver->step[v] * solver->scales[v],
                                                  ISOLATED_SOLUTION_DIGITS);
        }
    }
    if (rounded && space_is_valid_point(space, rounded)) {
        memcpy(x, rounded, space->variable_count * sizeof *x);
    }
}
