#include "space/enumeration.h"
#include "space/candidates.h"

#include <math.h>

constexpr double MAX_ROUNDED_VALUES = 10000; // of a real with `significant_digits`

typedef struct {
    Enumeration *enumeration;
    const Space *space;
    double *x;
    bool *is_assigned; // for each variable
    bool is_stopped;
} Backtracker;

// The range of what a variable contributes to a sum.
static Interval get_term_bounds(const Backtracker *search, size_t v) {
    if (search->is_assigned[v]) {
        return (Interval){zero_if_absent(search->x[v]), zero_if_absent(search->x[v])};
    }
    const Variable *domain = &search->space->domains[v];
    return search->space->when[v].count ? (Interval){fmin(domain->min, 0), fmax(domain->max, 0)}
                                        : (Interval){domain->min, domain->max};
}

static void tighten_by_mixture(const Backtracker *search, size_t v, Interval *bounds) {
    const Mixture *mixture = search->space->mixture_by_variable[v];
    double tolerance = mixture_get_tolerance(mixture);
    Interval residual = {mixture->total - tolerance, mixture->total + tolerance};
    size_t used_count = 0;
    for (size_t i = 0; i < mixture->component_count; i++) {
        if (mixture->components[i] != v) {
            Interval other = get_term_bounds(search, mixture->components[i]);
            residual = (Interval){residual.low - other.high, residual.high - other.low};
            used_count += other.low > 0;
        }
    }
    bounds->low = fmax(bounds->low, residual.low);
    bounds->high = fmin(bounds->high, used_count >= mixture->max_used ? 0 : residual.high);
}

static void tighten_by_constraint(const Backtracker *search, const InputConstraint *constraint,
                                  size_t v, Interval *bounds) {
    double min_sum = constraint->offset, magnitude = fabs(min_sum), own_weight = 0;
    for (size_t i = 0; i < constraint->inequality.variable_count; i++) {
        if (constraint->inequality.variables[i] == v) {
            own_weight = constraint->weights[i];
            continue;
        }
        Interval other = get_term_bounds(search, constraint->inequality.variables[i]);
        double term =
            constraint->weights[i] * (constraint->weights[i] > 0 ? other.low : other.high);
        min_sum += term;
        magnitude += fabs(term);
    }
    if (own_weight > 0) {
        bounds->high = fmin(bounds->high, (1e-12 * magnitude - min_sum) / own_weight);
    } else if (own_weight < 0) {
        bounds->low = fmax(bounds->low, (1e-12 * magnitude - min_sum) / own_weight);
    }
}

static Interval propagate_bounds(const Backtracker *search, size_t v) {
    const Space *space = search->space;
    Interval bounds = {space->domains[v].min, space->domains[v].max};
    if (space->mixture_by_variable[v]) {
        tighten_by_mixture(search, v, &bounds);
    }
    for (const InputConstraint *constraint = space->constraints;
         constraint < space->constraints + space->constraint_count; constraint++) {
        if (constraint->weights && !constraint->is_conditional) {
            tighten_by_constraint(search, constraint, v, &bounds);
        }
    }
    return bounds;
}

static bool violates_assigned_constraint(const Backtracker *search) {
    const Space *space = search->space;
    for (const InputConstraint *constraint = space->constraints;
         constraint < space->constraints + space->constraint_count; constraint++) {
        bool is_decided = true;
        for (size_t i = 0; i < constraint->inequality.variable_count && is_decided; i++) {
            is_decided = search->is_assigned[constraint->inequality.variables[i]];
        }
        if (is_decided && input_constraint_compute_violation(constraint, search->x) > 0) {
            return true;
        }
    }
    return false;
}

static void assign_variable(Backtracker *search, size_t depth);

static void try_value(Backtracker *search, size_t depth, double value) {
    size_t v = search->space->dependency_order[depth];
    const Mixture *mixture = search->space->mixture_by_variable[v];
    search->enumeration->max_operations -= search->space->operations_per_check;
    search->is_stopped |= search->enumeration->max_operations < 0;
    search->x[v] = value;
    search->is_assigned[v] = true;
    bool is_below_min_nonzero = mixture && value > 0 && value < mixture->min_nonzero[v];
    if (!search->is_stopped && !is_below_min_nonzero && !violates_assigned_constraint(search)) {
        assign_variable(search, depth + 1);
    }
    search->is_assigned[v] = false;
}

// A continuous variable has finitely many values only if the constraints determine it.
static void assign_continuous(Backtracker *search, size_t depth, Interval bounds) {
    size_t v = search->space->dependency_order[depth];
    const Variable *domain = &search->space->domains[v];
    const Mixture *mixture = search->space->mixture_by_variable[v];
    if (mixture && mixture->max_used == 1) {
        try_value(search, depth, 0);
        if (mixture->total > 0 && mixture->total <= bounds.high) {
            try_value(search, depth, mixture->total);
        }
        return;
    }
    int digits = domain->significant_digits;
    // NaN or infinite for a range that includes 0.
    double grid_size = digits ? fabs(log10(bounds.high / bounds.low)) * pow(10, digits) : INFINITY;
    if (grid_size <= MAX_ROUNDED_VALUES) {
        double value = variable_snap(domain, bounds.low);
        while (value <= variable_snap(domain, bounds.high) && !search->is_stopped) {
            try_value(search, depth, value);
            value = variable_round_up_to_digits(nextafter(value, INFINITY), digits);
        }
        return;
    }
    if (bounds.high - bounds.low > 1e-8 * (domain->max - domain->min)) {
        search->enumeration->is_complete = false;
    }
    double middle = (bounds.low + bounds.high) / 2;
    try_value(search, depth, digits ? variable_snap(domain, middle) : middle);
}

static void assign_variable(Backtracker *search, size_t depth) {
    const Space *space = search->space;
    Enumeration *enumeration = search->enumeration;
    if (depth == space->variable_count) {
        search->is_stopped = space_is_valid_point(space, search->x) &&
                             !enumeration->visit(enumeration->user, search->x);
        return;
    }
    size_t v = space->dependency_order[depth];
    if (!conditions_hold(space->when[v], search->x)) {
        try_value(search, depth, NAN);
        return;
    }
    const Variable *domain = &space->domains[v];
    Interval bounds = propagate_bounds(search, v);
    if (bounds.low > bounds.high) {
        return;
    }
    if (domain->level_count == 0) {
        assign_continuous(search, depth, bounds);
        return;
    }
    size_t last = variable_find_level(domain, bounds.high);
    for (size_t i = variable_find_level(domain, bounds.low); i <= last && !search->is_stopped;
         i++) {
        try_value(search, depth, variable_snap(domain, variable_get_level_value(domain, i)));
    }
}

gasurr_status enumeration_run(Enumeration *enumeration, gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = enumeration->space;
    if (space->candidates) {
        enumeration->is_complete = true;
        for (size_t i = 0; i < space->candidates->row_count && enumeration->is_complete; i++) {
            enumeration->is_complete =
                enumeration->visit(enumeration->user, candidates_get_point(space->candidates, i));
        }
        return GASURR_OK;
    }
    Backtracker search = {enumeration, space, NEW(&scratch, double, space->variable_count),
                          NEW(&scratch, bool, space->variable_count), false};
    TRY(arena_check(&scratch, error));
    enumeration->is_complete = true;
    assign_variable(&search, 0);
    enumeration->is_complete &= !search.is_stopped;
    return GASURR_OK;
}
