#include "model/noise.h"

#include "numeric/normal.h"
#include "surrogate/folds.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

// On the unit scale, and as a fraction of the targets' range.
constexpr double DUPLICATE_TOLERANCE = 1e-5;

constexpr size_t MAX_PAIR_COUNT = 12;

// The length scales of ruggedness that are considered, with equal prior weight.
static const double RUGGED_LENGTH_SCALES[] = {0.01, 0.03, 0.1, 0.3};

// That a close pair of exact values lies across a discontinuity, and so differs as if by noise.
constexpr double JUMP_PROBABILITY = 0.005;

static int compare_pairs(const void *a, const void *b) {
    const struct RowPair *first = a, *second = b;
    int order = compare_numbers(&first->distance, &second->distance);
    return order ? order : first->later < second->later ? -1 : 1;
}

gasurr_status noise_find_pairs(RowPairs *pairs, const FeatureEncoding *encoding,
                               const Dataset *data, Arena *arena, gasurr_error *error) {
    *pairs = (RowPairs){data->row_count - 1, NEW(arena, struct RowPair, data->row_count)};
    TRY(arena_check(arena, error));
    size_t stride = encoding->feature_count;
    for (size_t i = 1; i < data->row_count; i++) {
        struct RowPair nearest = {INFINITY, 0, i};
        for (size_t j = 0; j < i; j++) {
            double distance2 = encoding_compute_distance2(encoding, &data->rows[i * stride],
                                                          &data->rows[j * stride]);
            nearest = distance2 < nearest.distance ? (struct RowPair){distance2, j, i} : nearest;
        }
        nearest.distance = sqrt(nearest.distance);
        pairs->items[i - 1] = nearest;
    }
    qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
    return GASURR_OK;
}

gasurr_status noise_omit_duplicates(const FeatureEncoding *encoding, RowPairs pairs, Dataset *data,
                                    Arena *arena, gasurr_error *error) {
    bool *is_duplicate = NEW(arena, bool, data->row_count);
    size_t *indices = NEW(arena, size_t, data->row_count), count = 0;
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < pairs.count && pairs.items[i].distance < DUPLICATE_TOLERANCE; i++) {
        struct RowPair pair = pairs.items[i];
        double tolerance = pair.distance > 0 ? DUPLICATE_TOLERANCE : 0;
        if (fabs(data->y[pair.later] - data->y[pair.earlier]) > tolerance) {
            return GASURR_OK;
        }
        is_duplicate[pair.later] = true;
    }
    for (size_t i = 0; i < data->row_count; i++) {
        indices[count] = i;
        count += !is_duplicate[i];
    }
    return dataset_select_rows(encoding, data, count, indices, data, arena, error);
}

bool noise_has_agreeing_pair(RowPairs pairs, const Dataset *data) {
    return pairs.count > 0 && pairs.items[0].distance <= DUPLICATE_TOLERANCE &&
           fabs(data->y[pairs.items[0].later] - data->y[pairs.items[0].earlier]) <
               DUPLICATE_TOLERANCE;
}

// The smallest difference between targets. Rounded values may tie although they are noisy.
static gasurr_status compute_resolution(const Dataset *data, double *resolution,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    double *sorted = COPY(&scratch, data->y, data->row_count);
    TRY(arena_check(&scratch, error));
    gsl_sort(sorted, 1, data->row_count);
    *resolution = 1;
    for (size_t i = 1; i < data->row_count; i++) {
        *resolution =
            sorted[i] > sorted[i - 1] ? fmin(*resolution, sorted[i] - sorted[i - 1]) : *resolution;
    }
    return GASURR_OK;
}

// Student's t with 4 degrees of freedom, up to a constant factor.
static double compute_density(double difference, double variance) {
    return pow(1 + square(difference) / variance / 4, -2.5) / sqrt(variance);
}

gasurr_status noise_compute_log_evidence(RowPairs pairs, const Dataset *data, const double *fitted,
                                         const double *noise_sds, double *log_evidence,
                                         gasurr_error *error) {
    for (size_t i = 0; i < pairs.count && pairs.items[i].distance == 0; i++) {
        if (data->y[pairs.items[i].later] != data->y[pairs.items[i].earlier]) {
            *log_evidence = INFINITY;
            return GASURR_OK;
        }
    }
    double resolution, ratio_sum = 0;
    TRY(compute_resolution(data, &resolution, error));
    for (size_t k = 0; k < COUNT_OF(RUGGED_LENGTH_SCALES); k++) {
        double ratio = 1; // of the likelihoods under ruggedness and under noise
        for (size_t i = 0; i < min_size(pairs.count, MAX_PAIR_COUNT); i++) {
            size_t a = pairs.items[i].earlier, b = pairs.items[i].later;
            double difference = data->y[a] - data->y[b];
            double smooth = square(fitted[a] - fitted[b]) + fmax(square(resolution) / 6, 1e-24);
            double noise = square(noise_sds[a]) + square(noise_sds[b]);
            double rugged =
                -noise * expm1(-square(pairs.items[i].distance / RUGGED_LENGTH_SCALES[k]));
            ratio *= JUMP_PROBABILITY + (1 - JUMP_PROBABILITY) *
                                            compute_density(difference, smooth + rugged) /
                                            compute_density(difference, smooth + noise);
        }
        ratio_sum += ratio;
    }
    size_t scale_count = COUNT_OF(RUGGED_LENGTH_SCALES);
    *log_evidence = -log(ratio_sum / (double)scale_count);
    return GASURR_OK;
}
