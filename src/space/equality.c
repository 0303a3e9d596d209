// The continuous variables move first. If they do not suffice, a depth-first search rounds the
// relaxed solution one variable at a time, and solves again for the others (diving).
#include "space/equality.h"

#include "space/newton.h"

#include <string.h>

// A variable is tried this many levels to each side of its relaxed value.
constexpr int MAX_LEVEL_OFFSET = 32;

typedef struct {
    NewtonSolver solver;
    size_t remaining_branches;
} Dive;

static bool is_discrete(const Variable *domain) {
    return domain->level_count > 0 || domain->significant_digits > 0;
}

// The distance between adjacent values near `value`; for an ordinal, the mean.
static double compute_spacing(const Variable *domain, double value) {
    return domain->level_count
               ? (domain->max - domain->min) / (double)(domain->level_count - 1)
               : pow(10, floor(log10(fabs(value))) + 1 - domain->significant_digits);
}

// The value `offset` levels from the one nearest to `value`; NaN if there is none.
static double compute_neighbor(const Variable *domain, double value, int offset) {
    if (domain->level_count == 0) {
        return variable_snap(domain, value + offset * compute_spacing(domain, value));
    }
    double level = (double)variable_find_level(domain, value) + offset;
    return level >= 0 && level < (double)domain->level_count
               ? variable_snap(domain, variable_get_level_value(domain, (size_t)level))
               : NAN;
}

// The variable with the coarsest grid among those that are off theirs, or SIZE_MAX.
static size_t select_branch_variable(const Space *space, const double *x) {
    size_t selected = SIZE_MAX;
    double max_coarseness = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        const Variable *domain = &space->domains[v];
        if (!is_discrete(domain) || domain->level_count == 1 || isnan(x[v])) {
            continue;
        }
        double spacing = compute_spacing(domain, x[v]);
        double coarseness = spacing / (domain->max - domain->min);
        if (fabs(variable_snap(domain, x[v]) - x[v]) > 1e-6 * spacing &&
            coarseness > max_coarseness) {
            max_coarseness = coarseness;
            selected = v;
        }
    }
    return selected;
}

static void snap_point(const Space *space, double *x) {
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = isnan(x[v]) ? NAN : variable_snap(&space->domains[v], x[v]);
    }
    space_apply_conditions(space, x);
}

// Rounds the discrete variables, and solves for the continuous ones alone.
static bool solve_continuous(NewtonSolver solver, double *x) {
    const Space *space = solver.space;
    SCRATCH(scratch);
    solver.is_fixed = COPY(&scratch, solver.is_fixed, space->variable_count);
    for (size_t v = 0; solver.is_fixed && v < space->variable_count; v++) {
        solver.is_fixed[v] |= is_discrete(&space->domains[v]);
    }
    snap_point(space, x);
    if (!solver.is_fixed || !newton_solve(&solver, x)) {
        return false;
    }
    if (!solver.is_interior) {
        newton_round_isolated_solution(&solver, x);
    }
    snap_point(space, x);
    return space_is_valid_point(space, x);
}

// `x` solves the relaxation. It is undefined on failure.
static bool search_branches(Dive *dive, double *x) {
    const Space *space = dive->solver.space;
    size_t v = select_branch_variable(space, x);
    if (v == SIZE_MAX) {
        return solve_continuous(dive->solver, x);
    }
    SCRATCH(scratch);
    const double *relaxed = COPY(&scratch, x, space->variable_count);
    int first_sign = x[v] > variable_snap(&space->domains[v], x[v]) ? 1 : -1;
    bool is_side_closed[2] = {}, is_solved = false;
    dive->solver.is_fixed[v] = true;
    for (int i = 0; relaxed && !is_solved && dive->remaining_branches && i <= 2 * MAX_LEVEL_OFFSET;
         i++) {
        if (is_side_closed[i % 2]) {
            continue;
        }
        memcpy(x, relaxed, space->variable_count * sizeof *x);
        x[v] = compute_neighbor(&space->domains[v], x[v], first_sign * (i % 2 ? i + 1 : -i) / 2);
        dive->remaining_branches--;
        // Beyond a value at which the relaxation is infeasible, it usually stays so.
        is_side_closed[i % 2] = isnan(x[v]) || !newton_solve(&dive->solver, x);
        is_solved = !is_side_closed[i % 2] && search_branches(dive, x);
    }
    dive->solver.is_fixed[v] = false;
    return is_solved;
}

static bool has_discrete_variable(const Space *space) {
    for (size_t v = 0; v < space->variable_count; v++) {
        const Variable *domain = &space->domains[v];
        if (is_discrete(domain) && domain->level_count != 1 && !domain->labels) {
            return true;
        }
    }
    return false;
}

bool equality_project_point(const Space *space, EqualityOptions options, double *x) {
    SCRATCH(scratch);
    Dive dive = {.remaining_branches = options.max_branches};
    double *relaxed = COPY(&scratch, x, space->variable_count);
    if (!newton_init(&dive.solver, space, &scratch)) {
        return false;
    }
    dive.solver.is_interior = options.is_interior;
    if (options.is_fixed) {
        memcpy(dive.solver.is_fixed, options.is_fixed, space->variable_count * sizeof(bool));
    }
    if (solve_continuous(dive.solver, x)) {
        return true;
    }
    bool is_solved = options.max_branches > 0 && has_discrete_variable(space) &&
                     newton_solve(&dive.solver, relaxed) && search_branches(&dive, relaxed);
    if (is_solved) {
        memcpy(x, relaxed, space->variable_count * sizeof *x);
    }
    return is_solved;
}
