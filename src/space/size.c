// How many points a space has: counted if they are few, else estimated.
#include "space/candidates.h"
#include "space/enumeration.h"

#include <math.h>

constexpr double MAX_COUNTING_OPERATIONS = 2e7;
constexpr size_t MAX_UNIT_COUNT = 200;
constexpr size_t SAMPLE_COUNT = 250;

static bool count_point(void *count, const double *) {
    ++*(double *)count;
    return true;
}

// Dynamic programming: counts[k * (unit_count + 1) + u] is the number of compositions so far with k
// used components and u units.
typedef struct {
    const Mixture *mixture;
    double unit;
    size_t unit_count, row_count;
    double *counts;
} CompositionTable;

static void add_component(const CompositionTable *table, const Variable *component,
                          double min_nonzero) {
    size_t width = table->unit_count + 1;
    size_t first = (size_t)round(fmax(min_nonzero - component->min, 0) / table->unit);
    size_t last =
        (size_t)round(fmin((component->max - component->min) / table->unit, table->unit_count));
    size_t stride = max_size((size_t)round(component->step / table->unit), 1);
    double multiplicity = component->level_count > 1 ? fmax(table->unit / component->step, 1) : 1;
    bool is_sparse = table->mixture->is_sparse;
    // Backwards, so that the component is added to each composition once.
    for (size_t cell = table->row_count * width; cell-- > 0;) {
        double count = table->counts[cell];
        table->counts[cell] = is_sparse && component->min == 0 ? count : 0;
        size_t target_row = cell + is_sparse * width;
        bool fits = count > 0 && target_row < table->row_count * width &&
                    !(is_sparse && component->max == 0);
        for (size_t u = first; fits && u <= last && cell % width + u < width; u += stride) {
            table->counts[target_row + u] += count * multiplicity;
        }
    }
}

static gasurr_status count_compositions(const Mixture *mixture, const Variable *variables,
                                        double *count, gasurr_error *error) {
    double free_total = mixture->total, min_step = INFINITY;
    for (size_t i = 0; i < mixture->component_count; i++) {
        const Variable *component = &variables[mixture->components[i]];
        free_total -= component->min;
        min_step = component->level_count > 1 ? fmin(min_step, component->step) : min_step;
    }
    SCRATCH(scratch);
    min_step = isfinite(min_step) ? min_step : 1;
    CompositionTable table = {.mixture = mixture,
                              .unit = fmax(min_step, free_total / MAX_UNIT_COUNT)};
    table.unit_count = (size_t)round(fmax(free_total, 0) / table.unit);
    table.row_count = mixture->is_sparse ? mixture->max_used + 1 : 1;
    table.counts = NEW(&scratch, double, (table.row_count * (table.unit_count + 1)));
    TRY(arena_check(&scratch, error));
    table.counts[0] = 1;
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        add_component(&table, &variables[component],
                      mixture->is_sparse ? mixture->min_nonzero[component] : -INFINITY);
    }
    *count = 0;
    for (size_t k = mixture->min_used; k < table.row_count; k++) {
        *count +=
            table.counts[k * (table.unit_count + 1) + table.unit_count] * min_step / table.unit;
    }
    return GASURR_OK;
}

static double count_values(const Variable *variable) {
    return variable->item_count > GASURR_MAX_RANKED_ITEMS ? tgamma((double)variable->item_count + 1)
                                                          : (double)variable->level_count;
}

// The mean count of values that the variables outside mixtures have where they are active.
static gasurr_status count_other_values(const Space *space, double *count, gasurr_error *error) {
    SCRATCH(scratch);
    double *x = NEW(&scratch, double, space->variable_count);
    TRY(arena_check(&scratch, error));
    size_t sample_count = space->has_conditions ? SAMPLE_COUNT : 1;
    Random random = {};
    *count = 0;
    for (size_t i = 0; i < sample_count; i++) {
        space_sample(space, &random, x);
        double product = 1;
        for (size_t v = 0; v < space->variable_count; v++) {
            product *=
                space->mixture_by_variable[v] || isnan(x[v]) ? 1 : count_values(&space->domains[v]);
        }
        *count += product / sample_count;
    }
    return GASURR_OK;
}

static gasurr_status estimate_size(const Space *space, double *points, gasurr_error *error) {
    for (size_t v = 0; v < space->variable_count; v++) {
        if (space->domains[v].level_count == 0) {
            *points = INFINITY;
            return GASURR_OK;
        }
    }
    TRY(count_other_values(space, points, error));
    for (size_t m = 0; m < space->mixture_count; m++) {
        double composition_count;
        TRY(count_compositions(&space->mixtures[m], space->variables, &composition_count, error));
        *points *= composition_count;
    }
    *points *= space->chains.feasible_fraction;
    return GASURR_OK;
}

gasurr_status space_compute_size(const Space *space, SpaceSize *size, gasurr_error *error) {
    if (space->candidates) {
        *size = (SpaceSize){(double)space->candidates->row_count, .is_exact = true};
        return GASURR_OK;
    }
    double estimate;
    TRY(estimate_size(space, &estimate, error));
    bool is_unconstrained = space->is_simple && !space->mixture_count && !space->has_conditions;
    bool is_too_large = isfinite(estimate) && estimate > 10 * MAX_COUNTING_OPERATIONS;
    *size = (SpaceSize){};
    Enumeration enumeration = {space, count_point, &size->point_count,
                               .max_operations =
                                   is_unconstrained || is_too_large ? 0 : MAX_COUNTING_OPERATIONS};
    TRY(enumeration_run(&enumeration, error));
    size->is_exact = enumeration.is_complete || is_unconstrained;
    size->point_count =
        enumeration.is_complete ? size->point_count : fmax(size->point_count, estimate);
    return GASURR_OK;
}
