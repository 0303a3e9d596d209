#include "analysis/cross_validation.h"

#include "surrogate/folds.h"

#include <string.h>

gasurr_status cross_validation_init(CrossValidation *validation, const Space *space,
                                    SampleSet samples, uint64_t seed, Arena *arena,
                                    gasurr_error *error) {
    SCRATCH(scratch);
    FeatureEncoding encoding;
    TRY(encoding_init_from_points(&encoding, space, samples.count, samples.points, &scratch,
                                  error));
    double *rows = NEW(&scratch, double, (samples.count * encoding.feature_count));
    Folds folds = {.indices = NEW(arena, size_t, samples.count)};
    TRY(arena_check(&scratch, error));
    TRY(arena_check(arena, error));
    encoding_encode_points(&encoding, space, samples.count, samples.points, rows);
    Random random = random_create_stream(seed, 0);
    TRY(folds_assign(&encoding, &(Dataset){samples.count, rows, .y = samples.values}, FOLDS_GROUPED,
                     MAX_FOLD_COUNT, &random, &folds, error));
    if (folds.fold_count < 2) {
        return error_invalid(error,
                             "all %zu rows have the same variable values; expected at least two "
                             "different points",
                             samples.count);
    }
    *validation = (CrossValidation){space, samples, folds.fold_count, folds.indices};
    return GASURR_OK;
}

gasurr_status cross_validation_predict_fold(const CrossValidation *validation, size_t fold,
                                            Trainer trainer, double *mean, double *sd,
                                            gasurr_error *error) {
    SCRATCH(scratch);
    const Space *space = validation->space;
    SampleSet samples = validation->samples;
    size_t dimension = space->variable_count, training_count = 0;
    double *points = NEW(&scratch, double, (samples.count * dimension));
    double *values = NEW(&scratch, double, samples.count);
    gasurr_estimate *estimates = NEW(&scratch, gasurr_estimate, samples.count);
    size_t *order = NEW(&scratch, size_t, samples.count);
    TRY(arena_check(&scratch, error));
    // Sorts the samples by fold, with the held-out fold last.
    for (size_t offset = 1, next = 0; offset <= validation->fold_count; offset++) {
        training_count = next;
        for (size_t i = 0; i < samples.count; i++) {
            if (validation->fold_indices[i] == (fold + offset) % validation->fold_count) {
                memcpy(&points[next * dimension], &samples.points[i * dimension],
                       dimension * sizeof *points);
                values[next] = samples.values[i];
                order[next++] = i;
            }
        }
    }
    Predictor predictor;
    TRY(trainer.fit(trainer.context, (SampleSet){training_count, points, .values = values},
                    &scratch, &predictor, error));
    TRY(predictor_estimate(&predictor, samples.count - training_count,
                           &points[training_count * dimension], SD_PREDICTIVE,
                           &estimates[training_count], error));
    for (size_t i = training_count; i < samples.count; i++) {
        mean[order[i]] = estimates[i].mean;
        sd[order[i]] = estimates[i].sd;
    }
    return GASURR_OK;
}
