// A Gaussian process on the points near a centre, which learns its own metric. Its kernel is
//
//     exp(-|u - v|^2 / 2) + 1 + quadratic * ((1 + u.v)^2 + |u|^2 |v|^2 / 10),
//
// where u is a point's offset from the centre times the metric. Each update changes the metric a
// little, under a prior centred on no change, so that the curvature accumulates over many steps as
// in a quasi-Newton method. The last term favours a Hessian that is isotropic under the metric.
#pragma once

#include "base/arena.h"

enum { LOCAL_QUADRATIC, LOCAL_NUGGET, LOCAL_WEIGHT_COUNT };

// What one fit passes to the next.
typedef struct {
    double log_weights[LOCAL_WEIGHT_COUNT];
    double metric[]; // row-major; it multiplies a row vector from the right
} LocalHyperparameters;

typedef struct {
    size_t count, dimension;
    const double *offsets; // of each point
    LocalHyperparameters *theta;
    double weights[LOCAL_WEIGHT_COUNT];
    double *points, *norms2;         // in the metric's coordinates
    double *exponentials, *products; // of each pair of points
    double *factor;                  // the Cholesky factor of their covariance matrix
    double *work;
} LocalGp;

// One output on the GP's points. All outputs share the hyperparameters and the factorisation.
typedef struct {
    double *coefficients;
    double variance; // the maximum likelihood scale of the kernel
} LocalOutput;

// Hold BLAS while using the GP.
[[nodiscard]] gasurr_status local_gp_init(LocalGp *gp, size_t count, size_t dimension,
                                          const double *offsets, LocalHyperparameters *theta,
                                          Arena *arena, gasurr_error *error);

// Applies `theta`. False if the covariance matrix is singular.
bool local_gp_try_factorization(LocalGp *gp);

// The same, but it raises its nugget as far as the factorisation needs. False if that fails.
bool local_gp_factorize(LocalGp *gp);

// After a factorisation. Returns the log marginal likelihood, up to a constant.
double local_gp_fit_output(const LocalGp *gp, const double *y, LocalOutput *output);

// Adds the posterior mean's Hessian at the centre to the lower triangle of `hessian`.
void local_gp_add_hessian(const LocalGp *gp, const LocalOutput *output, double *hessian);

// The log likelihood of the factorised GP's `output` is differentiated in each log weight, which is
// added to `d_log_weights`, and in each point's coordinates. This destroys the factorisation.
void local_gp_differentiate_likelihood(LocalGp *gp, const LocalOutput *output,
                                       double *d_log_weights, double *d_points);

// Returns the posterior mean plus `kappa` standard deviations at `u`, and writes its gradient.
double local_gp_compute_bound(const LocalGp *gp, const LocalOutput *output, double kappa,
                              const double *u, double *gradient);
