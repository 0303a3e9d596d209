#include "analysis/progress.h"

#include <math.h>

gasurr_status progress_compute(Progress *progress, const Observations *observations,
                               size_t evaluation_count, Arena *arena, gasurr_error *error) {
    const double *scores = observations->scores;
    double sign = observations->sign, best = NAN;
    *progress = (Progress){
        .best_index = observations_find_best(observations, 0, nullptr),
        .running_best = NEW(arena, double, observations->count),
        .range = value_range_compute_inliers(scores, observations->count, sign),
        .previous_best = NAN,
    };
    TRY(arena_check(arena, error));
    if (!progress->range.log || scores[progress->best_index] > 0) {
        progress->range.low = fmin(progress->range.low, scores[progress->best_index]);
        progress->range.high = fmax(progress->range.high, scores[progress->best_index]);
    }
    size_t earlier_count = evaluation_count - progress_get_recent_count(evaluation_count);
    for (size_t i = 0; i < observations->count; i++) {
        if (observations->is_eligible[i] && !(sign * scores[i] <= sign * best)) {
            best = scores[i];
        }
        progress->running_best[i] = best;
        if (observations->evaluation_numbers[i] <= (double)earlier_count) {
            progress->previous_best = best;
        }
    }
    return GASURR_OK;
}
