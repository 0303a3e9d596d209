#include "proposer/niching.h"

#include "proposer/tuning.h"

#include <math.h>

// Bounds the cost in a long study.
constexpr size_t MAX_NEIGHBOR_COUNT = 1000;

// Only numeric features count, if there are any: else each change of category would be a new niche.
static bool is_within_radius(const FeatureEncoding *encoding, const double *a, const double *b,
                             double radius) {
    return (encoding->numeric_feature_count > encoding->constant_feature_count
                ? encoding_compute_numeric_distance2
                : encoding_compute_distance2)(encoding, a, b) < square(radius);
}

// Starts with the latest, since offspring are most often near one of those.
static bool is_near_any(const FeatureEncoding *encoding, const double *row,
                        const Trial *const *trials, size_t count, double radius) {
    for (size_t i = 1; i <= min_size(count, MAX_NEIGHBOR_COUNT); i++) {
        if (is_within_radius(encoding, row, trials[count - i]->features, radius)) {
            return true;
        }
    }
    return false;
}

Trials niching_select_parents(SearchContext *search, size_t population) {
    Trials ranked = search->ranked;
    Trials parents = {0, NEW(search->arena, const Trial *, population)};
    for (size_t i = 0; parents.items && i < ranked.count && parents.count < population; i++) {
        if (i < TUNING.control.elite_fraction * population ||
            !is_near_any(&search->history->encoding, ranked.items[i]->features, parents.items,
                         parents.count, TUNING.control.niche_radius)) {
            parents.items[parents.count++] = ranked.items[i];
        }
    }
    return parents;
}

static bool satisfies_min_distance(const History *history, const CandidatePool *pool, size_t index,
                                   double distance) {
    const FeatureEncoding *encoding = &history->encoding;
    const double *row = &pool->rows[index * encoding->feature_count];
    for (size_t k = 0; k < pool->selected_count; k++) {
        const double *other = &pool->rows[pool->selected[k] * encoding->feature_count];
        if (is_within_radius(encoding, row, other, distance)) {
            return false;
        }
    }
    return !is_near_any(encoding, row, (const Trial *const *)history->trials, history->trial_count,
                        distance);
}

size_t niching_select_representative(SearchContext *search, CandidatePool *pool) {
    double min_distance = TUNING.control.min_distance;
    double distance = min_distance * pow(TUNING.control.max_distance / min_distance,
                                         random_uniform(&search->random));
    size_t best = SIZE_MAX;
    double max_score = -INFINITY;
    while (best == SIZE_MAX && distance > min_distance / 8) {
        for (size_t i = 0; i < pool->count; i++) {
            if (!(pool->scores[i] > max_score) || distance * pool->inverse_distances[i] >= 1) {
                continue;
            }
            if (satisfies_min_distance(search->history, pool, i, distance)) {
                best = i;
                max_score = pool->scores[i];
            } else {
                pool->inverse_distances[i] = 1 / distance;
            }
        }
        distance /= 2;
    }
    return best;
}
