// Cross-validation folds and row subsets.
#pragma once

#include "surrogate/surrogate.h"

typedef enum {
    FOLDS_GROUPED,           // replicates share a fold, so each held-out row is an unseen point
    FOLDS_GROUPED_IF_SPARSE, // the same, unless the distinct points are few or cover half the space
} FoldGrouping;

typedef struct {
    size_t *indices;   // the fold of each row; the caller allocates it
    size_t fold_count; // of non-empty folds
} Folds;

// Shuffles the rows or groups, and assigns them in turn to at most `max_fold_count` folds.
[[nodiscard]] gasurr_status folds_assign(const FeatureEncoding *encoding, const Dataset *data,
                                         FoldGrouping grouping, size_t max_fold_count,
                                         Random *random, Folds *folds, gasurr_error *error);

// Copies the `row_count` rows at `indices` into `subset`, which may be `data` itself.
[[nodiscard]] gasurr_status dataset_select_rows(const FeatureEncoding *encoding,
                                                const Dataset *data, size_t row_count,
                                                const size_t *indices, Dataset *subset,
                                                Arena *arena, gasurr_error *error);
