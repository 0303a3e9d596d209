#include "acquisition/reference_point.h"

#include <math.h>

// The reference point lies this fraction of the extent beyond the nadir.
constexpr double NADIR_MARGIN = 0.15;

// The least extent of a front, as a fraction of the range of all vectors.
constexpr double MIN_EXTENT = 0.1;

// A gain in one objective is negligible below this fraction of what it costs in the others.
constexpr double ALPHA = 0.05;

static ObjectiveVector apply_alpha_dominance(ObjectiveVector vector, const ObjectiveBounds *all) {
    double sum = 0;
    for (size_t k = 0; k < GASURR_MOST_GOALS; k++) {
        double range = all->ideal.values[k] - all->nadir.values[k];
        vector.values[k] = range > 0 ? vector.values[k] / range : 0;
        sum += vector.values[k];
    }
    for (size_t k = 0; k < GASURR_MOST_GOALS; k++) {
        vector.values[k] += ALPHA * sum;
    }
    return vector;
}

// Dominance-resistant points would extend the front without bound. Alpha-dominance (Ikeda et al.
// 2001) removes them.
static gasurr_status compute_front_bounds(size_t count, const ObjectiveVector *vectors,
                                          const ObjectiveBounds *all, ObjectiveBounds *bounds,
                                          gasurr_error *error) {
    SCRATCH(scratch);
    ObjectiveVector *points = NEW(&scratch, ObjectiveVector, count + 1);
    double *fitness = NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        points[i] = apply_alpha_dominance(vectors[i], all);
    }
    TRY(pareto_compute_nsga2_fitness(count, points, fitness, error));
    size_t front_count = 0;
    for (size_t i = 0; i < count; i++) {
        points[front_count] = vectors[i];
        front_count += fitness[i] > -1;
    }
    *bounds = pareto_compute_bounds(front_count, points);
    return GASURR_OK;
}

gasurr_status reference_point_select(ReferencePoint *reference, size_t count,
                                     const ObjectiveVector *vectors, bool use_global_nadir,
                                     const ObjectiveVector *min_ranges, gasurr_error *error) {
    ObjectiveBounds all = pareto_compute_bounds(count, vectors), front;
    TRY(compute_front_bounds(count, vectors, &all, &front, error));
    for (size_t k = 0; k < GASURR_MOST_GOALS; k++) {
        double range = fmax(all.ideal.values[k] - all.nadir.values[k], min_ranges->values[k]);
        double unit = fmax(front.ideal.values[k] - front.nadir.values[k], MIN_EXTENT * range);
        reference->units.values[k] = unit;
        reference->point.values[k] = use_global_nadir ? all.nadir.values[k] - NADIR_MARGIN * range
                                                      : front.nadir.values[k] - NADIR_MARGIN * unit;
    }
    return GASURR_OK;
}
