// Projects a point onto the inequalities that it violates, along their gradients.
#pragma once

#include "space/space.h"

typedef enum {
    PROJECT_ALL,         // discrete variables move as if they were continuous
    PROJECT_CONTINUOUS,  // they are fixed
    PROJECT_WITH_MARGIN, // they move, with a margin for rounding them
} Projection;

// The change in a variable that crosses its whole unit scale, at its rate of change at `x`.
double projection_get_local_range(const Space *space, size_t v, const double *x);

// Keeps the bounds and the mixtures' totals, but not the grids. False if nothing moved.
bool projection_move_point(const Space *space, Projection kind, double *x);
