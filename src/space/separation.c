#include "space/separation.h"

constexpr double RELAXATION_FACTOR = 0.85;
constexpr double MIN_FRACTION = 1e-5;
constexpr size_t FEASIBILITY_SAMPLE_COUNT = 300;

// So that a distance of exactly the fraction conflicts, whatever its rounding error.
constexpr double ROUNDING_MARGIN = 1.001;

// Labels and an ordinal's values were listed one by one, so each is a distinct experiment.
static void set_fraction(Separation *separation, double fraction) {
    separation->fraction = 0;
    for (size_t v = 0; v < separation->space->variable_count; v++) {
        const Variable *variable = &separation->space->variables[v];
        struct Tolerance *tolerance = &separation->tolerances[v];
        *tolerance = (struct Tolerance){};
        if (!variable->labels && !variable->values && variable->level_count != 1) {
            double max = fmax(variable->max, variable->declared_max);
            double scale = fraction * ROUNDING_MARGIN;
            tolerance->difference = scale * max - scale * variable->min;
            tolerance->ratio = variable->log ? exp(scale * (log(max) - log(variable->min))) : 0;
            if (tolerance->difference >= variable->step || variable->log) {
                separation->fraction = fraction;
            }
        }
    }
}

// How many points a grid with this spacing holds, regardless of constraints.
static double estimate_capacity(const Separation *separation) {
    double capacity = 1;
    for (size_t v = 0; v < separation->space->variable_count; v++) {
        const Variable *domain = &separation->space->domains[v];
        double level_count = domain->level_count ? (double)domain->level_count : INFINITY;
        capacity *= separation->tolerances[v].difference > 0
                        ? fmin(level_count, 1 / (separation->fraction * ROUNDING_MARGIN))
                        : level_count;
    }
    return capacity;
}

void separation_relax(Separation *separation) {
    double fraction = separation->fraction * RELAXATION_FACTOR;
    set_fraction(separation, fraction < MIN_FRACTION ? 0 : fraction);
}

gasurr_status separation_init(Separation *separation, const Space *space, double fraction,
                              size_t point_count, Arena *arena, gasurr_error *error) {
    *separation = (Separation){space, arena,
                               .tolerances = NEW(arena, struct Tolerance, space->variable_count)};
    TRY(arena_check(arena, error));
    set_fraction(separation, fraction);
    while (separation->fraction > 0 && estimate_capacity(separation) < (double)point_count) {
        separation_relax(separation);
    }
    return GASURR_OK;
}

gasurr_status separation_add_point(Separation *separation, const double *x, gasurr_error *error) {
    Arena *arena = separation->arena;
    if (separation->fraction == 0) {
        return GASURR_OK;
    }
    if (RESERVE(arena, separation->points, separation->capacity, separation->count + 1)) {
        separation->points[separation->count++] = COPY(arena, x, separation->space->variable_count);
    }
    return arena_check(arena, error);
}

static bool are_in_conflict(const Separation *separation, const double *a, const double *b) {
    bool is_near = true;
    for (size_t v = 0; v < separation->space->variable_count && is_near; v++) {
        struct Tolerance tolerance = separation->tolerances[v];
        if (!isnan(a[v]) || !isnan(b[v])) {
            is_near = tolerance.ratio > 0
                          ? a[v] <= b[v] * tolerance.ratio && b[v] <= a[v] * tolerance.ratio
                          : fabs(a[v] - b[v]) <= tolerance.difference;
        }
    }
    return is_near;
}

const double *separation_find_conflict(const Separation *separation, const double *x) {
    for (size_t i = 0; separation->fraction > 0 && i < separation->count; i++) {
        if (are_in_conflict(separation, x, separation->points[i])) {
            return separation->points[i];
        }
    }
    return nullptr;
}

double separation_step_value(const Separation *separation, size_t variable, double value, bool up) {
    struct Tolerance tolerance = separation->tolerances[variable];
    double log_distance = up ? value * (tolerance.ratio - 1) : value * (1 - 1 / tolerance.ratio);
    double distance = tolerance.ratio > 0 ? log_distance : tolerance.difference;
    double step = separation->space->variables[variable].step;
    distance = step > 0 ? (floor(distance / step) + 1) * step : distance * ROUNDING_MARGIN;
    return tolerance.difference > 0 ? value + (up ? distance : -distance) : NAN;
}

void separation_relax_until_feasible(Separation *separation, Random *random,
                                     double *scratch_point) {
    for (; separation->fraction > 0 && separation->count > 0; separation_relax(separation)) {
        for (size_t i = 0; i < FEASIBILITY_SAMPLE_COUNT; i++) {
            space_sample(separation->space, random, scratch_point);
            if (!separation_find_conflict(separation, scratch_point)) {
                return;
            }
        }
    }
}
