// Solves the trust-region subproblem: maximises a RegionModel's upper confidence bound within a
// ball in its coordinates, subject to the space and to the modelled output constraints.
#pragma once

#include "base/random.h"
#include "model/region_model.h"

typedef struct {
    const RegionModel *model;
    double radius;
    Random *random;
    size_t failure_count;
    const double *failures; // the coordinates of failed trials; a step goes at most halfway to each
} RegionProblem;

// Writes the maximum's coordinates `u`, and its point `x`, which may need a small repair.
[[nodiscard]] gasurr_status region_step_maximize(const RegionProblem *problem, double *u, double *x,
                                                 gasurr_error *error);

// Writes the point nearest to the coordinates `u` that is within the bounds and on the grids.
[[nodiscard]] gasurr_status region_step_project(const RegionProblem *problem, double *u, double *x,
                                                gasurr_error *error);
