#include "surrogate/gp/drift.h"

#include "surrogate/folds.h"
#include "surrogate/gp/posterior.h"

#include <math.h>

constexpr size_t BLOCK_COUNT = 4;
constexpr size_t MAX_BLOCK_SIZE = 200;

// Adds the errors on the first `block_size` rows, as predicted from the others.
static gasurr_status add_block_errors(GpHyperparameters *theta, Dataset data, size_t block_size,
                                      BlockedErrors *errors, gasurr_error *error) {
    SCRATCH(scratch);
    double *mean = NEW(&scratch, double, block_size);
    double *sd = NEW(&scratch, double, block_size);
    Dataset training = {data.row_count - block_size,
                        &data.rows[block_size * theta->encoding->feature_count],
                        &data.y[block_size], nullptr};
    GpPosterior posterior;
    TRY(gp_posterior_init(&posterior, theta, &training, 0, &scratch, error));
    if (!gp_posterior_factorize(&posterior)) {
        *errors = (BlockedErrors){INFINITY, INFINITY};
        return GASURR_OK;
    }
    gp_predict(&posterior, block_size, data.rows, mean, sd);
    for (size_t i = 0; i < block_size; i++) {
        double contribution = square(data.y[i] - mean[i]) / (double)data.row_count;
        errors->mse += contribution;
        errors->msse += contribution / (square(sd[i]) + gp_get_noise_variance(&posterior, nullptr));
    }
    return GASURR_OK;
}

gasurr_status gp_cross_validate_blocked(GpHyperparameters *theta, const Dataset *data,
                                        BlockedErrors *errors, gasurr_error *error) {
    SCRATCH(scratch);
    size_t feature_count = theta->encoding->feature_count;
    size_t block_size = min_size(data->row_count / BLOCK_COUNT, MAX_BLOCK_SIZE);
    size_t row_count = block_size * BLOCK_COUNT;
    // A systematic sample, stored twice so that each block's complement is contiguous.
    size_t *indices = NEW(&scratch, size_t, 2 * row_count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < 2 * row_count; i++) {
        indices[i] = i % row_count * data->row_count / row_count;
    }
    Dataset doubled;
    TRY(dataset_select_rows(theta->encoding, data, 2 * row_count, indices, &doubled, &scratch,
                            error));
    *errors = (BlockedErrors){};
    for (size_t first = 0; first < row_count; first += block_size) {
        Dataset rotated = {row_count, &doubled.rows[first * feature_count], &doubled.y[first],
                           nullptr};
        TRY(add_block_errors(theta, rotated, block_size, errors, error));
    }
    return GASURR_OK;
}
