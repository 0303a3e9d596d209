#include "analysis/fit_quality.h"

#include "analysis/cross_validation.h"
#include "base/number_format.h"
#include "space/encoding.h"
#include "space/point_set.h"

#include <gsl/gsl_statistics_double.h>
#include <string.h>

constexpr size_t MAX_VALIDATION_POINTS = 400;
constexpr double MIN_GOOD_R2 = 0.8;
constexpr double MIN_FAIR_R2 = 0.5;

typedef struct {
    const Space *space;
    FeatureEncoding encoding;
    PointSet rows;
    const double **points;
    double *means; // of each point's replicates
    size_t best_index, outlier_count;
} DistinctPoints;

static gasurr_status merge_replicates(DistinctPoints *distinct, const Observations *observations,
                                      Arena *arena, gasurr_error *error) {
    size_t count = observations->count;
    *distinct = (DistinctPoints){.space = observations->space,
                                 .points = NEW(arena, const double *, count),
                                 .means = NEW(arena, double, count)};
    FeatureEncoding *encoding = &distinct->encoding;
    TRY(encoding_init_from_points(encoding, distinct->space, count, observations->points, arena,
                                  error));
    distinct->rows = (PointSet){.arena = arena, .dimension = encoding->feature_count};
    double *replicate_counts = NEW(arena, double, count);
    double *row = NEW(arena, double, encoding->feature_count);
    TRY(arena_check(arena, error));
    ValueRange inliers =
        value_range_compute_inliers(observations->scores, count, observations->sign);
    size_t best = observations_find_best(observations, 0, nullptr);
    for (size_t i = 0; encoding->feature_count && i < count; i++) {
        if (observations->scores[i] < inliers.low || observations->scores[i] > inliers.high) {
            distinct->outlier_count++;
            continue;
        }
        const double *x = observations_get_point(observations, i);
        encoding_encode_points(encoding, distinct->space, 1, x, row);
        if (!point_set_add(&distinct->rows, row)) {
            return error_no_memory(error);
        }
        size_t n = point_set_find(&distinct->rows, row);
        distinct->points[n] = x;
        distinct->means[n] +=
            (observations->values[i] - distinct->means[n]) / ++replicate_counts[n];
        distinct->best_index = i == best ? n : distinct->best_index;
    }
    return GASURR_OK;
}

// Farthest-point sampling from the best point. Every prefix of the result fills the space, however
// the search clustered its points.
static gasurr_status sample_farthest_points(const DistinctPoints *distinct, SampleSet *samples,
                                            Arena *arena, gasurr_error *error) {
    const Space *space = distinct->space;
    const PointSet *rows = &distinct->rows;
    size_t count = min_size(rows->count, MAX_VALIDATION_POINTS), next = distinct->best_index;
    double *points = NEW(arena, double, (count * space->variable_count));
    double *values = NEW(arena, double, count);
    double *min_distances = NEW(arena, double, rows->count);
    TRY(arena_check(arena, error));
    for (size_t n = 0; n < count; n++) {
        memcpy(&points[n * space->variable_count], distinct->points[next],
               space->variable_count * sizeof *points);
        values[n] = distinct->means[next];
        double max_distance = -1;
        for (size_t i = 0, selected = next; i < rows->count; i++) {
            double distance = encoding_compute_distance2(
                &distinct->encoding, point_set_get(rows, selected), point_set_get(rows, i));
            min_distances[i] = i == selected ? -1 : n ? fmin(min_distances[i], distance) : distance;
            if (min_distances[i] > max_distance) {
                max_distance = min_distances[i];
                next = i;
            }
        }
    }
    double low, high;
    gsl_stats_minmax(&low, &high, values, 1, count);
    *samples = (SampleSet){low < high ? count : 0, points, .values = values};
    return GASURR_OK;
}

gasurr_status validation_set_select(ValidationSet *set, const Observations *observations,
                                    Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    DistinctPoints distinct;
    TRY(merge_replicates(&distinct, observations, &scratch, error));
    *set = (ValidationSet){.distinct_count = distinct.rows.count,
                           .outlier_count = distinct.outlier_count};
    return set->distinct_count < MIN_VALIDATION_POINTS
               ? GASURR_OK
               : sample_farthest_points(&distinct, &set->samples, arena, error);
}

gasurr_status fit_quality_compute(FitQuality *quality, const Space *space, SampleSet samples,
                                  Trainer trainer, bool is_log, uint64_t seed, Arena *arena,
                                  gasurr_error *error) {
    CrossValidation validation;
    TRY(cross_validation_init(&validation, space, samples, seed, arena, error));
    double *mean = quality->predicted = NEW(arena, double, samples.count);
    double *sd = NEW(arena, double, samples.count);
    TRY(arena_check(arena, error));
    gasurr_error errors[MAX_FOLD_COUNT] = {};
#pragma omp parallel for schedule(dynamic)
    for (size_t fold = 0; fold < validation.fold_count; fold++) {
        errors[fold].status =
            cross_validation_predict_fold(&validation, fold, trainer, mean, sd, &errors[fold]);
    }
    for (size_t fold = 0; fold < validation.fold_count; fold++) {
        TRY(error_copy(error, &errors[fold]));
    }
    if (is_log) {
        double *values = COPY(arena, samples.values, samples.count);
        mean = COPY(arena, mean, samples.count);
        TRY(arena_check(arena, error));
        for (size_t i = 0; i < samples.count; i++) {
            sd[i] = log1p(Z_SCORE_95 * sd[i] / mean[i]) / Z_SCORE_95;
            mean[i] = log(mean[i]);
            values[i] = log(values[i]);
        }
        samples.values = values;
    }
    // Clustered points predict each other under any model, so the space-filling half must pass too.
    PredictionScores half;
    TRY(scores_compute(max_size(MIN_VALIDATION_POINTS, samples.count / 2), samples.values, mean, sd,
                       &half, error));
    TRY(scores_compute(samples.count, samples.values, mean, sd, &quality->scores, error));
    quality->r2_space_filling = half.r2;
    double r2 = fmin(quality->scores.r2, half.r2);
    quality->grade = r2 >= MIN_GOOD_R2 ? FIT_GOOD : r2 >= MIN_FAIR_R2 ? FIT_FAIR : FIT_POOR;
    return GASURR_OK;
}
