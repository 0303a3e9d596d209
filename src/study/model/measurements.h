// The data that `fit` and `predict` train on: a study's results, or a table.
#pragma once

#include "model/predictive_set.h"
#include "study/study.h"

#include <gasurr/model.h>

typedef struct {
    const char *source; // for messages
    size_t row_count;
    PredictiveSet *models; // with their samples, and not yet fitted
} Measurements;

// A null `type` gives the study's own models. Any other is trained on all the samples.
[[nodiscard]] gasurr_status measurements_load(Measurements *measurements, gasurr_study *study,
                                              const gasurr_data *data, const SurrogateType *type,
                                              Arena *arena, gasurr_error *error);

[[nodiscard]] gasurr_status measurements_check_count(const Measurements *measurements,
                                                     size_t output, size_t min_count,
                                                     gasurr_error *error);
