// Grouped k-fold cross-validation, for both `gasurr fit` and the report.
#pragma once

#include "model/predictor.h"
#include "space/space.h"

constexpr size_t MAX_FOLD_COUNT = 5;

typedef struct {
    const Space *space;
    SampleSet samples;
    size_t fold_count;
    size_t *fold_indices; // of each sample
} CrossValidation;

// Assigns the distinct points, of which it needs two, to folds at random. Replicates share a fold,
// or a model that only memorises would score well.
[[nodiscard]] gasurr_status cross_validation_init(CrossValidation *validation, const Space *space,
                                                  SampleSet samples, uint64_t seed, Arena *arena,
                                                  gasurr_error *error);

// Fits a model to the other folds, and writes the predictive `mean` and `sd` at the indices of this
// fold's samples. Different folds may run in parallel.
[[nodiscard]] gasurr_status cross_validation_predict_fold(const CrossValidation *validation,
                                                          size_t fold, Trainer trainer,
                                                          double *mean, double *sd,
                                                          gasurr_error *error);
