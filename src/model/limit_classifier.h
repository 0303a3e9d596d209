// Explains failures by separate limits on several features, such as a maximum temperature and a
// maximum pressure. No smooth boundary fits the corner where they meet.
#pragma once

#include "model/gp_classifier.h"

constexpr size_t MAX_LIMIT_COUNT = 4;

typedef struct {
    size_t count;
    size_t columns[MAX_LIMIT_COUNT];
    GpClassifier limits[MAX_LIMIT_COUNT];
    size_t unexplained_count; // of the failures that violate no limit
    double log_evidence;      // of the other trials, with the prior of the choice of columns
} LimitClassifier;

// `data->y` is positive for a success, and the successes come first.
[[nodiscard]] gasurr_status limit_classifier_fit(LimitClassifier *classifier,
                                                 const FeatureEncoding *encoding,
                                                 const Dataset *data, Arena *arena,
                                                 gasurr_error *error);

// As gp_classifier_predict(), for the probability that `row` is within every limit.
double limit_classifier_predict(const LimitClassifier *classifier, const double *row, double weight,
                                double *gradient);
