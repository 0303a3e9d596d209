#include "surrogate/uncertainty.h"

#include "numeric/vector.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

// Bounds the cost of a prediction.
constexpr size_t MAX_REFERENCE_ROWS = 512;

// Model error between neighbours inflates the noise estimate, hence this lower bound.
constexpr double MIN_MODEL_ERROR_FRACTION = 1.0 / 3;

// Fills `distances` with the squared distances from `row`, and returns their minimum.
VECTORIZED static double compute_distances(EmpiricalUncertainty *self, const double *row) {
    size_t count = self->reference_count;
    double *restrict distances = self->distances;
    for (size_t i = 0; i < count; i++) {
        distances[i] = 0;
    }
    for (size_t c = 0; c < self->encoding->feature_count; c++) {
        const double *column = self->columns + c * round_up_to_simd_width(count);
        double value = row[c];
        double max_term = c < self->encoding->numeric_feature_count ? 1e100 : 1; // Hamming distance
        for (size_t i = 0; i < count; i++) {
            double term = square(column[i] - value);
            distances[i] += term < max_term ? term : max_term;
        }
    }
    double min_distance = INFINITY;
#pragma omp simd reduction(min : min_distance)
    for (size_t i = 0; i < count; i++) {
        min_distance = distances[i] < min_distance ? distances[i] : min_distance;
    }
    return min_distance;
}

static size_t get_row_index(const EmpiricalUncertainty *self, const Dataset *data,
                            size_t reference) {
    return reference * data->row_count / self->reference_count;
}

// Sets `mean_nn_distance2` and `decay_distance2`. Writes each reference row's squared distance to
// its nearest neighbour, and the semivariance of their residuals.
static void compute_neighbor_stats(EmpiricalUncertainty *self, const Dataset *data,
                                   const double *errors, double *nearest, double *semivariances) {
    size_t count = self->reference_count;
    for (size_t i = 0; i < count; i++) {
        size_t row = get_row_index(self, data, i);
        compute_distances(self, data->rows + row * self->encoding->feature_count);
        double min_positive = INFINITY;
        double total = 0;
        size_t neighbor = i ? 0 : 1;
        nearest[i] = INFINITY;
        for (size_t j = 0; j < count; j++) {
            double distance = self->distances[j];
            total += distance;
            min_positive = distance > 0 && distance < min_positive ? distance : min_positive;
            if (distance < nearest[i] && j != i) {
                nearest[i] = distance;
                neighbor = j;
            }
        }
        double difference = errors[row] - errors[get_row_index(self, data, neighbor)];
        semivariances[i] = difference * difference / 2;
        self->mean_nn_distance2 += isfinite(min_positive) ? min_positive / count : 0;
        self->decay_distance2 += total / (2.0 * count * count);
    }
    self->mean_nn_distance2 = fmax(self->mean_nn_distance2, 1e-18);
    self->decay_distance2 = fmax(self->decay_distance2, 1e-18);
}

// The nugget of the residuals' variogram, estimated from the closest quarter of the pairs.
static double estimate_noise_variance(size_t count, double *nearest, double *semivariances) {
    gsl_sort2(nearest, 1, semivariances, 1, count);
    size_t pair_count = (count + 3) / 4;
    double total = 0;
    for (size_t i = 0; i < pair_count; i++) {
        total += semivariances[i];
    }
    return total / pair_count;
}

static void decompose_error(EmpiricalUncertainty *self, const FitOptions *options,
                            const double *errors, double noise_variance) {
    double mse = 1e-30;
    for (size_t i = 0; i < options->data.row_count; i++) {
        mse += errors[i] * errors[i] / options->data.row_count;
    }
    if (options->noise == GASURR_NOISE_AUTO) {
        self->noise_sd = sqrt(fmin(noise_variance, mse));
    } else if (options->noise == GASURR_NOISE_KNOWN) {
        self->noise_sd = options->noise_sd;
    }
    self->model_error_fraction = fmax(1 - square(self->noise_sd) / mse, MIN_MODEL_ERROR_FRACTION);
}

static void copy_reference_rows(EmpiricalUncertainty *self, const Dataset *data) {
    const FeatureEncoding *encoding = self->encoding;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        for (size_t i = 0; i < self->reference_count; i++) {
            self->columns[c * round_up_to_simd_width(self->reference_count) + i] =
                data->rows[get_row_index(self, data, i) * encoding->feature_count + c];
        }
        for (size_t i = 0; c >= encoding->numeric_feature_count && i < data->row_count; i++) {
            self->is_observed[c][(size_t)data->rows[i * encoding->feature_count + c]] = true;
        }
    }
}

gasurr_status uncertainty_init(EmpiricalUncertainty *self, const FitOptions *options,
                               const double *errors, Arena *arena, gasurr_error *error) {
    const FeatureEncoding *encoding = options->encoding;
    size_t count = min_size(options->data.row_count, MAX_REFERENCE_ROWS);
    *self = (EmpiricalUncertainty){
        .encoding = encoding,
        .reference_count = count,
        .columns = NEW(arena, double, round_up_to_simd_width(count) * encoding->feature_count),
        .distances = NEW(arena, double, count),
        .is_observed = NEW(arena, bool *, encoding->feature_count),
    };
    double *nearest = NEW(arena, double, count);
    double *semivariances = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    for (size_t c = encoding->numeric_feature_count; c < encoding->feature_count; c++) {
        self->is_observed[c] = NEW(arena, bool, encoding->level_counts[c]);
    }
    TRY(arena_check(arena, error));
    copy_reference_rows(self, &options->data);
    compute_neighbor_stats(self, &options->data, errors, nearest, semivariances);
    decompose_error(self, options, errors, estimate_noise_variance(count, nearest, semivariances));
    return GASURR_OK;
}

double uncertainty_compute_sd(EmpiricalUncertainty *self, const double *row, double squared_error) {
    double distance = compute_distances(self, row);
    double excess = fmax(distance - self->mean_nn_distance2, 0) / self->decay_distance2;
    double exponent = excess * excess;
    for (size_t c = self->encoding->numeric_feature_count; c < self->encoding->feature_count; c++) {
        exponent += !self->is_observed[c][(size_t)row[c]];
    }
    // A held-out row was at about `mean_nn_distance2` from the training rows. Far from them, the
    // variance rises to that of the standardised output, 1.
    double local_variance = self->model_error_fraction * squared_error *
                            (1 + fmin(distance / self->mean_nn_distance2, 4)) / 2;
    return sqrt(local_variance - expm1(-exponent));
}
