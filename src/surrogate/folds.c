#include "surrogate/folds.h"

#include "space/point_set.h"

#include <math.h>
#include <string.h>

constexpr size_t MIN_GROUP_COUNT = 10;

static bool is_sparse(const FeatureEncoding *encoding, size_t point_count) {
    double space_cardinality = 1;
    for (size_t c = 0; c < encoding->feature_count; c++) {
        space_cardinality *=
            encoding->level_counts[c] ? (double)encoding->level_counts[c] : INFINITY;
    }
    return point_count >= MIN_GROUP_COUNT && 2.0 * point_count < space_cardinality;
}

gasurr_status folds_assign(const FeatureEncoding *encoding, const Dataset *data,
                           FoldGrouping grouping, size_t max_fold_count, Random *random,
                           Folds *folds, gasurr_error *error) {
    SCRATCH(scratch);
    size_t dimension = encoding->feature_count;
    PointSet points = {.arena = &scratch, .dimension = dimension};
    size_t *order = NEW(&scratch, size_t, data->row_count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < data->row_count; i++) {
        if (dimension && !point_set_add(&points, data->rows + i * dimension)) {
            return error_no_memory(error);
        }
        folds->indices[i] = dimension ? point_set_find(&points, data->rows + i * dimension) : 0;
    }
    bool is_grouped = grouping == FOLDS_GROUPED || is_sparse(encoding, points.count);
    size_t group_count = !is_grouped ? data->row_count : dimension ? points.count : 1;
    random_permutation(random, group_count, order);
    for (size_t i = 0; i < data->row_count; i++) {
        folds->indices[i] = order[is_grouped ? folds->indices[i] : i] % max_fold_count;
    }
    folds->fold_count = min_size(max_fold_count, group_count);
    return GASURR_OK;
}

gasurr_status dataset_select_rows(const FeatureEncoding *encoding, const Dataset *data,
                                  size_t row_count, const size_t *indices, Dataset *subset,
                                  Arena *arena, gasurr_error *error) {
    size_t dimension = encoding->feature_count;
    double *rows = NEW(arena, double, (row_count * dimension));
    double *y = NEW(arena, double, row_count);
    double *variances = NEW(arena, double, row_count);
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < row_count; i++) {
        memcpy(&rows[i * dimension], &data->rows[indices[i] * dimension], dimension * sizeof *rows);
        y[i] = data->y[indices[i]];
        variances[i] = data->noise_variances ? data->noise_variances[indices[i]] : 0;
    }
    *subset = (Dataset){row_count, rows, y, variances};
    return GASURR_OK;
}
