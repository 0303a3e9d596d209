#include "surrogate/surrogate.h"

#include "numeric/blas.h"
#include "surrogate/gp/transfer.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

// With sources, fewer rows cannot choose among kernels and transforms.
constexpr size_t MIN_SELECTION_ROWS = 10;

// Writes the standardised targets to `y`, and sets `offset` and `scale`. False if they are
// constant.
static bool standardize_targets(Surrogate *surrogate, const Dataset *data, double *y) {
    double low;
    double high;
    gsl_stats_minmax(&low, &high, data->y, 1, data->row_count);
    double half_range = high / 2 - low / 2;
    if (half_range == 0) {
        // Constant data gives no scale, so the predictive sd is derived from the value's magnitude.
        surrogate->offset = low;
        surrogate->scale = (low == 0 ? 1 : fabs(low)) / (double)data->row_count;
        return false;
    }
    // Scaling to [-1, 1] first prevents overflow and underflow of the squares.
    double midrange = low + half_range;
    for (size_t i = 0; i < data->row_count; i++) {
        y[i] = (data->y[i] - midrange) / half_range;
    }
    double mean = gsl_stats_mean(y, 1, data->row_count);
    double sd = gsl_stats_sd_with_fixed_mean(y, 1, data->row_count, mean);
    for (size_t i = 0; i < data->row_count; i++) {
        y[i] = (y[i] - mean) / sd;
    }
    surrogate->offset = midrange + mean * half_range;
    surrogate->scale = sd * half_range;
    return true;
}

gasurr_status surrogate_fit(Surrogate *surrogate, const FitOptions *options, gasurr_error *error) {
    surrogate_free(surrogate);
    if (options->data.row_count == 0 && options->sources.count == 0) {
        return error_invalid(error, "cannot fit a surrogate to 0 observations");
    }
    bool has_sources = options->sources.count > 0 && options->data.row_count <= MAX_TRANSFER_ROWS;
    if (has_sources && (!surrogate->type->select || options->data.row_count < MIN_SELECTION_ROWS)) {
        surrogate->type = &TRANSFER_GP_TYPE;
    }
    SCRATCH(scratch);
    FitOptions scaled = *options;
    scaled.type = surrogate->type;
    StateStore temporary = {.arena = &scratch};
    scaled.state.store = options->state.store ? options->state.store : &temporary;
    if (surrogate->type->select) {
        return surrogate->type->select(surrogate, &scaled, error);
    }
    double *y = NEW(&scratch, double, options->data.row_count);
    double *variances = NEW(&scratch, double, options->data.row_count);
    TRY(arena_check(&scratch, error));
    surrogate->encoding = options->encoding;
    bool varies = options->data.row_count > 0 && standardize_targets(surrogate, &options->data, y);
    if (has_sources && !varies) {
        surrogate->offset = options->data.row_count ? surrogate->offset : options->sources.offset;
        surrogate->scale = options->sources.scale;
    } else if (!varies || options->encoding->feature_count == 0) {
        return GASURR_OK;
    }

    scaled.prior_mean_offset = varies ? options->prior_mean_offset : 0;
    for (size_t i = 0; i < options->data.row_count; i++) {
        y[i] += scaled.prior_mean_offset;
        variances[i] = options->data.noise_variances
                           ? options->data.noise_variances[i] / square(surrogate->scale)
                           : 0;
    }
    surrogate->offset -= scaled.prior_mean_offset * surrogate->scale;
    scaled.sources.offset = (options->sources.offset - surrogate->offset) / surrogate->scale;
    scaled.sources.scale /= surrogate->scale;
    scaled.data.y = y;
    scaled.data.noise_variances = variances;
    scaled.noise_sd /= surrogate->scale;
    TRY(blas_acquire(&surrogate->blas_slot, error));
    void *model = nullptr;
    TRY(surrogate->type->fit(&scaled, &surrogate->arena, &model, error));
    surrogate->model = model;
    return GASURR_OK;
}

void surrogate_predict(Surrogate *surrogate, size_t row_count, const double *rows, double *mean,
                       double *sd) {
    size_t limit = surrogate->model ? surrogate->type->max_batch_size : 0;
    size_t batch_size = limit ? limit : row_count;
    for (size_t i = 0; surrogate->model && i < row_count; i += batch_size) {
        surrogate->type->predict(surrogate->model, min_size(row_count - i, batch_size),
                                 rows + i * surrogate->encoding->feature_count, mean + i,
                                 sd ? sd + i : nullptr);
    }
    for (size_t i = 0; i < row_count; i++) {
        mean[i] = surrogate->offset + (surrogate->model ? mean[i] * surrogate->scale : 0);
        if (sd) {
            sd[i] = surrogate->scale * (surrogate->model ? sd[i] : 1);
        }
    }
}

bool surrogate_has_gradient(const Surrogate *surrogate) {
    return surrogate->model && surrogate->type->predict_with_gradient;
}

void surrogate_predict_with_gradient(Surrogate *surrogate, const double *row,
                                     Prediction *prediction) {
    double *d_mean = prediction->mean_gradient, *d_sd = prediction->sd_gradient;
    bool has_gradient = surrogate_has_gradient(surrogate);
    if (has_gradient) {
        surrogate->type->predict_with_gradient(surrogate->model, row, &prediction->mean,
                                               &prediction->sd, d_mean, d_sd);
        prediction->mean = surrogate->offset + prediction->mean * surrogate->scale;
        prediction->sd *= surrogate->scale;
    } else {
        surrogate_predict(surrogate, 1, row, &prediction->mean, &prediction->sd);
    }
    for (size_t c = 0; c < surrogate->encoding->numeric_feature_count; c++) {
        d_mean[c] = has_gradient ? d_mean[c] * surrogate->scale : 0;
        d_sd[c] = has_gradient ? d_sd[c] * surrogate->scale : 0;
    }
}

gasurr_status surrogate_condition_on_observation(Surrogate *surrogate, const double *row, double y,
                                                 gasurr_error *error) {
    if (!surrogate->model || !surrogate->type->condition_on_observation) {
        return GASURR_OK;
    }
    return surrogate->type->condition_on_observation(surrogate->model, &surrogate->arena, row,
                                                     (y - surrogate->offset) / surrogate->scale,
                                                     error);
}

gasurr_status surrogate_condition_on_mean(Surrogate *surrogate, const double *row,
                                          gasurr_error *error) {
    double mean;
    surrogate_predict(surrogate, 1, row, &mean, nullptr);
    return surrogate_condition_on_observation(surrogate, row, mean, error);
}

double surrogate_get_local_noise_sd(const Surrogate *surrogate, const double *row) {
    return surrogate->model
               ? surrogate->type->get_noise_sd(surrogate->model, row) * surrogate->scale
               : 0;
}

void surrogate_release_blas(Surrogate *surrogate) {
    arena_free(&surrogate->blas_slot);
}

void surrogate_free(Surrogate *surrogate) {
    surrogate_release_blas(surrogate);
    arena_free(&surrogate->arena);
    surrogate->model = nullptr;
}
