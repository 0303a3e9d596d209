// Grades a model by cross-validation on a space-filling subset of a study's observations.
#pragma once

#include "analysis/observations.h"
#include "analysis/scores.h"
#include "model/predictor.h"

constexpr size_t MIN_VALIDATION_POINTS = 6;

typedef struct {
    SampleSet samples;     // distinct points in farthest-point order, with their replicates' mean
    size_t distinct_count; // before the subset was taken
    size_t outlier_count;  // of excluded observations
} ValidationSet;

// `samples` is empty if there are fewer than MIN_VALIDATION_POINTS distinct points, or their values
// are all equal.
[[nodiscard]] gasurr_status validation_set_select(ValidationSet *set,
                                                  const Observations *observations, Arena *arena,
                                                  gasurr_error *error);

typedef enum { FIT_POOR, FIT_FAIR, FIT_GOOD } FitGrade;

static inline const char *fit_grade_get_name(FitGrade grade) {
    return grade == FIT_GOOD ? "good" : grade == FIT_FAIR ? "fair" : "poor";
}

typedef struct {
    double *predicted; // for each sample, by the model that held it out
    PredictionScores scores;
    double r2_space_filling; // of the first half of the samples
    FitGrade grade;
} FitQuality;

// `samples` are those of a ValidationSet. The folds run in parallel. With `is_log`, the scores are
// of logarithms.
[[nodiscard]] gasurr_status fit_quality_compute(FitQuality *quality, const Space *space,
                                                SampleSet samples, Trainer trainer, bool is_log,
                                                uint64_t seed, Arena *arena, gasurr_error *error);
