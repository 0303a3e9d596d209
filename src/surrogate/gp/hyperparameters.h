// The GP's hyperparameters (theta), their priors, and the input transform that they define.
#pragma once

#include "surrogate/gp/kernel.h"
#include "surrogate/surrogate.h"

// The option `kernel` names these, in this order.
typedef enum {
    KERNEL_GENERAL,
    KERNEL_MAHALANOBIS,     // learns a linear input map, for ridges that are not axis-aligned
    KERNEL_INPUT_WARPED,    // learns a logarithmic warp of each numeric feature
    KERNEL_ADDITIVE,        // first-order additive terms and noise dominate
    KERNEL_HETEROSCEDASTIC, // the general kernel, with noise that depends on the point
} KernelKind;

extern const OptionSpec GP_OPTIONS[];
#define GP_TREND_OPTIONS (&GP_OPTIONS[1]) // for surrogates that choose the kernel themselves

// The segments of a hyperparameter vector, in storage order. Each value is an offset from its prior
// median, so the zero vector is a valid model.
typedef struct {
    double *log_weights;            // one per KernelTerm
    double *shared_log_lengthscale; // one value
    double *log_lengthscales;       // one per feature (automatic relevance determination)
    double *input_warps;            // one per numeric feature
    double *off_diagonal;           // the strict lower triangle of the linear input map
    double *noise_parameters;       // in its place with KERNEL_HETEROSCEDASTIC: see noise_model.h
} HyperparameterView;

typedef struct {
    double inverse_lengthscale;
    double warp, expm1_warp; // `warp` is 0 for the identity
} FeatureTransform;

typedef struct {
    const FeatureEncoding *encoding;
    size_t count;
    double *values;
    HyperparameterView view;         // of `values`
    double *prior_scale;             // of each value
    double prior_median[TERM_COUNT]; // of each weight; 0 disables the term
    double nugget;                   // minimum noise variance
    FeatureTransform *transforms;    // set by gp_apply_hyperparameters()
    size_t mapped_count;             // dimension of the linear input map
    KernelKind kind;
    bool is_factorial; // fitted to TARGET_FACTORIAL
} GpHyperparameters;

[[nodiscard]] gasurr_status gp_init_hyperparameters(GpHyperparameters *theta,
                                                    const FitOptions *options, Arena *arena,
                                                    gasurr_error *error);

// Call after changing `values`. Sets the kernel's weights.
void gp_apply_hyperparameters(GpHyperparameters *theta, Kernel *kernel);

void gp_transform_input(const GpHyperparameters *theta, const double *row, double *scaled);

// The chain rule through gp_transform_input(): given the gradient `d_scaled` of one scaled row,
// these add the gradient with respect to the hyperparameters, or to the row's numeric features.
// Both overwrite `d_scaled`.
void gp_add_hyperparameter_gradient(const GpHyperparameters *theta, const double *row,
                                    double *d_scaled, double *gradient);
void gp_add_input_gradient(const GpHyperparameters *theta, const double *row, double *d_scaled,
                           double *gradient);

// The unnormalised log prior density. Adds its gradient, unless `gradient` is nullptr.
double gp_compute_log_prior(const GpHyperparameters *theta, double *gradient);
