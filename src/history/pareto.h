// Multi-objective comparison: Pareto dominance, the Chebyshev compromise and NSGA-II ranking.
#pragma once

#include "base/arena.h"

#include <gasurr/problem.h>

// A result's fitness in each objective, where higher is better. Unused entries are 0.
typedef struct {
    double values[GASURR_MOST_GOALS];
} ObjectiveVector;

// Whether `a` is at least as good as `b` in every objective.
static inline bool pareto_weakly_dominates(const ObjectiveVector *a, const ObjectiveVector *b) {
    bool dominates = true;
    for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
        dominates &= a->values[g] >= b->values[g];
    }
    return dominates;
}

static inline bool pareto_dominates(const ObjectiveVector *a, const ObjectiveVector *b) {
    return pareto_weakly_dominates(a, b) && !pareto_weakly_dominates(b, a);
}

// For qsort: best first by the first objective, then by the second, and so on.
int pareto_compare_lexicographic(const void *a, const void *b);

// Moves the points that no other dominates to the start, in that order, and counts them. Of equal
// points it keeps one.
size_t pareto_filter_nondominated(size_t count, ObjectiveVector *points);

// The nadir and ideal points of a set that is not empty.
typedef struct {
    ObjectiveVector nadir, ideal;
} ObjectiveBounds;

ObjectiveBounds pareto_compute_bounds(size_t count, const ObjectiveVector *points);

// The augmented Chebyshev (maximin) score, for pareto_compare_lexicographic(): the minimum of the
// objectives, each normalised to the bounds, and then their sum.
ObjectiveVector pareto_compute_chebyshev_score(const ObjectiveBounds *bounds,
                                               const ObjectiveVector *point);

// The index of the first best compromise on a front.
size_t pareto_find_compromise(size_t count, const ObjectiveVector *front);

// NSGA-II's order as one number for each point, higher for better: the non-domination rank gives
// the integer part, and the crowding distance breaks ties.
[[nodiscard]] gasurr_status pareto_compute_nsga2_fitness(size_t count,
                                                         const ObjectiveVector *points,
                                                         double *fitnesses, gasurr_error *error);
