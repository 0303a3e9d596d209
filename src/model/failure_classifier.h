// Predicts whether a trial will fail.
#pragma once

#include "model/model_set.h"

// Adds the classifier to `models`, as their last constraint. The history has a failed trial.
[[nodiscard]] gasurr_status failure_classifier_fit(ModelSet *models, SearchContext *search,
                                                   gasurr_error *error);
