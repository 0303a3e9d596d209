// A Gaussian process classifier whose latent function is positive where a trial can succeed.
// Expectation propagation (Minka 2001) fits it, on a pivoted Cholesky factor of the kernel.
#pragma once

#include "surrogate/surrogate.h"

// The kernel is a constant, a linear term and an optional squared exponential term.
typedef struct {
    size_t column_count;
    const size_t *columns;      // the features on which the kernel depends
    double inverse_length2;     // of the squared exponential term; 0 for a linear boundary
    double random_failure_rate; // where the latent function is positive
    double noise_sd;            // of the latent function; it blurs the boundary
} ClassifierSpec;

constexpr size_t MAX_CLASSIFIER_RANK = 40;

// Set `encoding` and `spec`, then call gp_classifier_fit().
typedef struct {
    const FeatureEncoding *encoding;
    ClassifierSpec spec;
    double log_evidence;
    size_t rank;
    const double *pivots[MAX_CLASSIFIER_RANK];               // rows of the training data
    double factor[MAX_CLASSIFIER_RANK][MAX_CLASSIFIER_RANK]; // of their covariance matrix
    double mean[MAX_CLASSIFIER_RANK];                        // of the basis functions' weights
    double covariance[MAX_CLASSIFIER_RANK][MAX_CLASSIFIER_RANK];
} GpClassifier;

// `data->y` is positive for a success. `data->rows` must outlive the classifier.
[[nodiscard]] gasurr_status gp_classifier_fit(GpClassifier *classifier, const Dataset *data,
                                              gasurr_error *error);

// The probability that the latent function is positive at `row`. Adds `weight` times its gradient
// over the numeric features to `gradient`, which may be nullptr.
double gp_classifier_predict(const GpClassifier *classifier, const double *row, double weight,
                             double *gradient);
