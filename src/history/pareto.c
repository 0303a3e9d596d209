#include "history/pareto.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

int pareto_compare_lexicographic(const void *a, const void *b) {
    const ObjectiveVector *first = a;
    const ObjectiveVector *second = b;
    int order = 0;
    for (size_t g = 0; g < GASURR_MOST_GOALS && order == 0; g++) {
        order = compare_numbers(&second->values[g], &first->values[g]);
    }
    return order;
}

size_t pareto_filter_nondominated(size_t count, ObjectiveVector *points) {
    qsort(points, count, sizeof *points, pareto_compare_lexicographic);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t dominator = kept_count;
        while (dominator > 0 && !pareto_weakly_dominates(&points[dominator - 1], &points[i])) {
            dominator--;
        }
        if (dominator == 0) {
            points[kept_count++] = points[i];
        }
    }
    return kept_count;
}

ObjectiveBounds pareto_compute_bounds(size_t count, const ObjectiveVector *points) {
    ObjectiveBounds bounds = {points[0], points[0]};
    for (size_t i = 1; i < count; i++) {
        for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
            double value = points[i].values[g];
            bounds.nadir.values[g] =
                value < bounds.nadir.values[g] ? value : bounds.nadir.values[g];
            bounds.ideal.values[g] =
                value > bounds.ideal.values[g] ? value : bounds.ideal.values[g];
        }
    }
    return bounds;
}

ObjectiveVector pareto_compute_chebyshev_score(const ObjectiveBounds *bounds,
                                               const ObjectiveVector *point) {
    double minimum = 1;
    double sum = 0;
    for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
        double range = bounds->ideal.values[g] - bounds->nadir.values[g];
        double normalized = range > 0 ? (point->values[g] - bounds->nadir.values[g]) / range : 1;
        minimum = normalized < minimum ? normalized : minimum;
        sum += normalized;
    }
    return (ObjectiveVector){{minimum, sum}};
}

size_t pareto_find_compromise(size_t count, const ObjectiveVector *front) {
    ObjectiveBounds bounds = pareto_compute_bounds(count, front);
    size_t best_index = 0;
    ObjectiveVector best_score = {{-1}};
    for (size_t i = 0; i < count; i++) {
        ObjectiveVector score = pareto_compute_chebyshev_score(&bounds, &front[i]);
        if (pareto_compare_lexicographic(&score, &best_score) < 0) {
            best_index = i;
            best_score = score;
        }
    }
    return best_index;
}

typedef struct Individual {
    ObjectiveVector objectives; // first, for pareto_compare_lexicographic()
    size_t index, rank;
    const struct Individual *previous; // of the same rank
    double key, crowding_distance;
} Individual;

static int compare_by_index(const Individual *a, const Individual *b) {
    return a->index < b->index ? -1 : 1;
}

static int compare_by_objectives(const void *a, const void *b) {
    int order = pareto_compare_lexicographic(a, b);
    return order ? order : compare_by_index(a, b);
}

static int compare_by_rank_and_key(const void *a, const void *b) {
    const Individual *first = a;
    const Individual *second = b;
    if (first->rank != second->rank) {
        return first->rank < second->rank ? -1 : 1;
    }
    int order = compare_numbers(&first->key, &second->key);
    return order ? order : compare_by_index(a, b);
}

static bool front_dominates(const Individual *last, const Individual *individual) {
    while (last && !pareto_dominates(&last->objectives, &individual->objectives)) {
        last = last->previous;
    }
    return last;
}

// Zhang's efficient non-dominated sort: in lexicographic order no point dominates an earlier one,
// so each finds its rank by bisection. `last` holds the latest individual of each rank.
static void sort_nondominated(size_t count, Individual *individuals, const Individual **last) {
    qsort(individuals, count, sizeof *individuals, compare_by_objectives);
    size_t rank_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t high = rank_count; low < high;) {
            size_t middle = (low + high) / 2;
            if (front_dominates(last[middle], &individuals[i])) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        individuals[i].rank = low;
        individuals[i].previous = last[low];
        last[low] = &individuals[i];
        rank_count = max_size(rank_count, low + 1);
    }
}

// Adds the crowding distance in one objective to a front that is sorted by it. Only the best
// extreme is infinite: with three objectives or more, the worst is not worth keeping.
static void add_crowding_distances(size_t count, Individual *front) {
    double range = front[count - 1].key - front[0].key;
    if (range > 0 && isfinite(range)) {
        for (size_t i = 0; i + 1 < count; i++) {
            front[i].crowding_distance += (front[i + 1].key - front[i ? i - 1 : 0].key) / range;
        }
        front[count - 1].crowding_distance = INFINITY;
    }
}

static void accumulate_crowding(size_t count, Individual *individuals, size_t objective) {
    for (size_t i = 0; i < count; i++) {
        individuals[i].key = individuals[i].objectives.values[objective];
    }
    qsort(individuals, count, sizeof *individuals, compare_by_rank_and_key);
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end == count || individuals[end].rank != individuals[first].rank) {
            add_crowding_distances(end - first, &individuals[first]);
            first = end;
        }
    }
}

gasurr_status pareto_compute_nsga2_fitness(size_t count, const ObjectiveVector *points,
                                           double *fitnesses, gasurr_error *error) {
    SCRATCH(scratch);
    Individual *individuals = NEW(&scratch, Individual, count);
    const Individual **last = NEW(&scratch, const Individual *, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        individuals[i] = (Individual){.objectives = points[i], .index = i};
    }
    sort_nondominated(count, individuals, last);
    for (size_t g = 0; g < GASURR_MOST_GOALS; g++) {
        accumulate_crowding(count, individuals, g);
    }
    for (size_t i = 0; i < count; i++) {
        fitnesses[individuals[i].index] =
            -(double)individuals[i].rank - 0.5 / (1 + individuals[i].crowding_distance);
    }
    return GASURR_OK;
}
