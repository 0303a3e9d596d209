// Gradient-based maximisation over the continuous relaxation of a space, within its bounds,
// mixtures and input constraints.
#pragma once

#include "acquisition/optimize/problem.h"

// What happens to the variables on a grid. Unless fixed, they move as reals and are then rounded.
typedef enum { GRID_FIXED, GRID_ROUND_NEAREST, GRID_ROUND_STOCHASTIC } GridMode;

typedef struct {
    size_t max_evaluations;
    double tolerance;
} RelaxationLimits;

// Moves the point `x` to the valid point nearest to the local maximum, if there is one.
[[nodiscard]] gasurr_status relaxation_optimize(const AcquisitionProblem *problem,
                                                ConstrainedFunction function,
                                                RelaxationLimits limits, GridMode grid_mode,
                                                double *x, gasurr_error *error);
