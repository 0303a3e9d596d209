// Model order selection. A network on all rows and one per cross-validation fold grow together,
// until the criterion stops improving.
#pragma once

#include "surrogate/rbf/network.h"

#include <stdint.h>

typedef enum { CRITERION_MSE, CRITERION_AIC, CRITERION_BIC } Criterion;

typedef struct {
    Criterion criterion;
    size_t fold_count;
    size_t max_order;       // 0 gives the GLM alone
    size_t max_iterations;  // of Levenberg-Marquardt at each order
    bool allows_zero_model; // predict 0 if no network improves the criterion
    uint64_t seed;
} OrderSelection;

// Each row has fold_count + 1 residuals: one from the models that omit each fold, then one from the
// models on all rows. A network fitted to another's residuals is thus cross-validated with it.
typedef struct {
    const FeatureEncoding *encoding;
    size_t row_count, fold_count;
    double *rows;
    size_t *fold_indices; // of each row
    double *residuals;
} ResidualDataset;

typedef struct {
    GlmTerms terms;
    RbfNetwork network;
    double mse; // cross-validated
} FittedNetwork;

// The residual of `row` under the models that omit `fold`.
static inline double get_residual(const ResidualDataset *data, size_t row, size_t fold) {
    return data->residuals[row * (data->fold_count + 1) + fold];
}

// Fits a network to `data->residuals`, and replaces them by the new residuals.
[[nodiscard]] gasurr_status network_select_order(ResidualDataset *data,
                                                 const OrderSelection *selection,
                                                 FittedNetwork *fitted, Arena *arena,
                                                 gasurr_error *error);
