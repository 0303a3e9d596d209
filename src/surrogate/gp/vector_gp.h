// A Gaussian process of a vector whose components share one kernel (Conti and O'Hagan 2010). Its
// covariance is the kernel times a covariance of the components, which is estimated from the data.
#pragma once

#include "base/state.h"
#include "space/encoding.h"

typedef struct VectorGp VectorGp;

typedef struct {
    const FeatureEncoding *encoding; // outlives the model
    size_t row_count, component_count;
    const double *rows, *vectors; // row-major; not all vectors are equal
    bool is_exact;
    State state; // optional: the warm start
} VectorData;

[[nodiscard]] gasurr_status vector_gp_fit(VectorGp **fitted, const VectorData *data, Arena *arena,
                                          gasurr_error *error);

typedef struct {
    const double *mean; // of each component; valid until the next prediction
    double variance;    // summed over the components
} VectorPosterior;

VectorPosterior vector_gp_predict(VectorGp *gp, const double *row);

// The posterior of the vector's squared norm.
typedef struct {
    double mean, variance;
} NormMoments;

NormMoments vector_gp_predict_norm(VectorGp *gp, const double *row);

// After that call: writes the gradient of `weights.mean` times the mean plus `weights.variance`
// times the variance, over the numeric features.
void vector_gp_differentiate_norm(VectorGp *gp, const double *row, NormMoments weights,
                                  double *gradient);

size_t vector_gp_get_component_count(const VectorGp *gp);

// The posterior correlation matrix of any component at the rows.
[[nodiscard]] gasurr_status vector_gp_compute_correlations(VectorGp *gp, size_t count,
                                                           const double *rows, double *correlations,
                                                           gasurr_error *error);

// Summed over the components.
double vector_gp_get_noise_variance(const VectorGp *gp);

// Adds the posterior mean at `row` as an observation.
[[nodiscard]] gasurr_status vector_gp_condition_on_mean(VectorGp *gp, const double *row,
                                                        gasurr_error *error);
