#include "space/descriptors.h"

#include "numeric/blas.h"

#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <math.h>

// A column is dropped if its correlation with an earlier one exceeds this.
constexpr double MAX_CORRELATION = 0.95;
constexpr size_t MAX_INPUT_COLUMNS = 256;

// More columns than this, or than the labels can span, are reduced by PCA.
constexpr size_t MAX_DESCRIPTOR_FEATURES = 24;

// With fewer labels than this, all are soon evaluated and spurious similarities mislead the models,
// so the features span less than the unit interval.
constexpr double FULL_SCALE_LABEL_COUNT = 20;

// Writes one descriptor of each label on the scale 0 to 1. False if they are all the same.
static bool scale_column(const gasurr_variable *spec, size_t column, double *scaled) {
    double low = INFINITY, high = -INFINITY, mean = 0;
    size_t finite_count = 0;
    for (size_t i = 0; i < spec->count; i++) {
        scaled[i] = spec->descriptors[i * spec->descriptor_count + column] / 2;
        if (isfinite(scaled[i])) {
            low = fmin(low, scaled[i]);
            high = fmax(high, scaled[i]);
            mean += (scaled[i] - mean) / (double)++finite_count;
        }
    }
    for (size_t i = 0; i < spec->count && low < high; i++) {
        scaled[i] = ((isfinite(scaled[i]) ? scaled[i] : mean) - low) / (high - low);
    }
    return low < high;
}

// Replaces the columns by their left singular vectors. LAPACKE's plain call would print a message
// if its own allocation failed.
static gasurr_status compute_svd(double *columns, size_t column_count, size_t label_count,
                                 double *singular_values, gasurr_error *error) {
    SCRATCH(scratch);
    size_t work_size = 5 * (column_count + label_count);
    double *work = NEW(&scratch, double, work_size);
    TRY(arena_check(&scratch, error));
    TRY(blas_acquire(&scratch, error));
    if (LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'O', 'N', label_count, column_count, columns,
                            label_count, singular_values, nullptr, 1, nullptr, 1, work,
                            work_size) != 0) {
        return error_failed(error, "cannot find the principal components of the descriptors");
    }
    return GASURR_OK;
}

// Replaces the columns by their principal components, of which the first spans the unit scale.
static gasurr_status apply_pca(double *columns, size_t column_count, size_t label_count,
                               gasurr_error *error) {
    SCRATCH(scratch);
    size_t rank = min_size(column_count, label_count);
    double *singular_values = NEW(&scratch, double, rank);
    TRY(arena_check(&scratch, error));
    for (double *column = columns; column < columns + column_count * label_count;
         column += label_count) {
        double mean = gsl_stats_mean(column, 1, label_count),
               sd = gsl_stats_sd(column, 1, label_count);
        for (size_t i = 0; i < label_count; i++) {
            column[i] = (column[i] - mean) / sd;
        }
    }
    TRY(compute_svd(columns, column_count, label_count, singular_values, error));
    for (size_t k = 0; k < rank; k++) {
        double *column = &columns[k * label_count];
        double low, high;
        gsl_stats_minmax(&low, &high, column, 1, label_count);
        for (size_t i = 0; i < label_count; i++) {
            double centered = high > low ? (column[i] - low) / (high - low) - 0.5 : 0;
            column[i] = 0.5 + centered * singular_values[k] / singular_values[0];
        }
    }
    return GASURR_OK;
}

gasurr_status descriptors_reduce(Variable *variable, const gasurr_variable *spec, Arena *arena,
                                 gasurr_error *error) {
    if (spec->type != GASURR_CATEGORICAL || !spec->descriptors) {
        return error_invalid(error, "only a categorical can have descriptors");
    }
    size_t label_count = spec->count;
    double *descriptor_features =
        NEW(arena, double, (label_count * min_size(spec->descriptor_count, MAX_INPUT_COLUMNS)));
    TRY(arena_check(arena, error));
    size_t column_count = 0;
    for (size_t c = 0; c < spec->descriptor_count && column_count < MAX_INPUT_COLUMNS; c++) {
        double *column = &descriptor_features[column_count * label_count];
        bool is_informative = scale_column(spec, c, column);
        for (size_t k = 0; k < column_count && is_informative; k++) {
            is_informative =
                fabs(gsl_stats_correlation(column, 1, &descriptor_features[k * label_count], 1,
                                           label_count)) < MAX_CORRELATION;
        }
        column_count += is_informative;
    }
    variable->descriptor_features = descriptor_features;
    size_t max_count = min_size(MAX_DESCRIPTOR_FEATURES, label_count - 1);
    variable->descriptor_feature_count = min_size(column_count, max_count);
    TRY(column_count > max_count ? apply_pca(descriptor_features, column_count, label_count, error)
                                 : GASURR_OK);
    for (size_t i = 0; i < variable->descriptor_feature_count * label_count; i++) {
        descriptor_features[i] =
            0.5 + (descriptor_features[i] - 0.5) * fmin(label_count / FULL_SCALE_LABEL_COUNT, 1);
    }
    double variance = 0;
    for (size_t k = 0; k < variable->descriptor_feature_count; k++) {
        variance += gsl_stats_variance(&descriptor_features[k * label_count], 1, label_count);
    }
    variable->descriptor_spread = sqrt(2 * variance);
    return GASURR_OK;
}
