// Propagates the uncertainty of independent operands through a formula, by central differences at
// sigma points (Norgaard et al. 2000). That is exact for a linear formula.
#pragma once

#include "space/formula.h"

// In standard deviations from the mean.
constexpr double SIGMA_POINT_DISTANCE = 1.7320508075688772;

// An operand's values at its sigma points.
typedef struct {
    double low, center, high;
} SigmaPoints;

typedef struct {
    double mean, sd;     // NaN if the formula is undefined at the centres
    double lower, upper; // SIGMA_POINT_DISTANCE sds away, if its distribution were normal
} FormulaMoments;

// `operands` are in the order of `formula->outputs`. `values` is scratch for each output of the
// problem. No operand moves the result by more than `max_deviation`, as it would near a pole.
FormulaMoments formula_compute_moments(const Formula *formula, const double *x,
                                       const SigmaPoints *operands, double max_deviation,
                                       double *values);
