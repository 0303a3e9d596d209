#include "model/training_subset.h"

#include "history/curve.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A trial's priority is its lowest position in any of the four orders; lower is selected first.
static gasurr_status compute_priorities(const SearchContext *search, Trials trials,
                                        size_t max_count, double *priorities, gasurr_error *error) {
    const History *history = search->history;
    size_t *ranks = NEW(search->arena, size_t, history->points.count); // from 1; 0 if unranked
    size_t *nearest = NEW(search->arena, size_t, max_count);
    const Trial *center = search->ranked.count ? search->ranked.items[0] : trials.items[0];
    TRY(arena_check(search->arena, error));
    for (size_t i = 0; i < search->ranked.count; i++) {
        ranks[search->ranked.items[i]->point_index] = i + 1;
    }
    for (size_t i = 0; i < trials.count; i++) {
        priorities[i] = encoding_compute_distance2(&history->encoding, trials.items[i]->features,
                                                   center->features);
    }
    gsl_sort_smallest_index(nearest, max_count, priorities, 1, trials.count);
    for (size_t i = 0; i < trials.count; i++) {
        Random random =
            random_create_stream(search->settings->seed, trials.items[i]->public_view.id);
        double random_priority = random_uniform(&random) * (double)trials.count;
        double age = (double)(trials.count - 1 - i);
        size_t rank = ranks[trials.items[i]->point_index];
        priorities[i] = fmin(rank ? (double)(rank - 1) : INFINITY, 2 * fmin(age, random_priority));
    }
    for (size_t i = 0; i < max_count; i++) {
        priorities[nearest[i]] = fmin(priorities[nearest[i]], (double)i);
    }
    return GASURR_OK;
}

gasurr_status training_subset_select(const SearchContext *search, Trials trials, size_t max_count,
                                     Trials *subset, gasurr_error *error) {
    *subset = trials;
    TRY(arena_check(search->arena, error));
    if (trials.count <= max_count) {
        return GASURR_OK;
    }
    double *priorities = NEW(search->arena, double, trials.count);
    size_t *indices = NEW(search->arena, size_t, max_count);
    *subset = (Trials){max_count, NEW(search->arena, const Trial *, max_count)};
    TRY(arena_check(search->arena, error));
    TRY(compute_priorities(search, trials, max_count, priorities, error));
    gsl_sort_smallest_index(indices, max_count, priorities, 1, trials.count);
    for (size_t i = 0; i < max_count; i++) {
        subset->items[i] = trials.items[indices[i]];
    }
    return GASURR_OK;
}

const double *training_subset_copy_rows(const SearchContext *search, Trials trials) {
    size_t feature_count = search->history->encoding.feature_count;
    double *rows = NEW(search->arena, double, (trials.count * feature_count));
    for (size_t i = 0; rows && i < trials.count; i++) {
        memcpy(&rows[i * feature_count], trials.items[i]->features, feature_count * sizeof *rows);
    }
    return rows;
}

SampleSet training_subset_copy_samples(const Space *space, Trials trials, size_t output,
                                       Arena *arena) {
    size_t dimension = space->variable_count, count = 0;
    double *points = NEW(arena, double, (trials.count * dimension));
    double *values = NEW(arena, double, trials.count), *sds = NEW(arena, double, trials.count);
    for (size_t i = 0; !arena->failed && i < trials.count; i++) {
        const Trial *trial = trials.items[i];
        memcpy(&points[count * dimension], trial->public_view.x, dimension * sizeof *points);
        values[count] = trial->outputs[output];
        sds[count] = trial->noise_sds ? trial->noise_sds[output] : NAN;
        count += isfinite(values[count]) != 0;
    }
    return (SampleSet){count, points, values, .noise_sds = sds};
}

static int compare_trial_ids(const void *a, const void *b) {
    return (*(const Trial *const *)a)->public_view.id < (*(const Trial *const *)b)->public_view.id
               ? -1
               : 1;
}

gasurr_status training_subset_select_ordered(const SearchContext *search, Trials trials,
                                             size_t max_count, Trials *subset,
                                             gasurr_error *error) {
    TRY(training_subset_select(search, trials, max_count, subset, error));
    qsort((void *)subset->items, subset->count, sizeof *subset->items, compare_trial_ids);
    return GASURR_OK;
}

const double *const *training_subset_list_curves(const Outputs *outputs, Trials trials,
                                                 size_t output, Arena *arena) {
    const double **curves =
        outputs->items[output].curve ? NEW(arena, const double *, trials.count) : nullptr;
    for (size_t i = 0; curves && i < trials.count; i++) {
        if (!trials.items[i]->curves) {
            return nullptr;
        }
        curves[i] = &trials.items[i]->curves[curve_get_offset(outputs, output)];
    }
    return curves;
}
