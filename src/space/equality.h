// Moves a point onto a space's equality constraints, with its discrete variables on their grids.
#pragma once

#include "space/space.h"

typedef struct {
    const bool *is_fixed; // for each variable; nullptr if none is
    bool is_interior;     // as in NewtonSolver
    size_t max_branches;  // to try, if the continuous variables do not suffice
} EqualityOptions;

// Enough to find a nearby solution of a few equalities in integers.
constexpr size_t REPAIR_BRANCH_COUNT = 200;

// `x` must be within the bounds and on the grids, and stays so. True if it is then a valid point.
bool equality_project_point(const Space *space, EqualityOptions options, double *x);
