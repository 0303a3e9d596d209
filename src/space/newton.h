// Solves a space's equality constraints by Newton's method, with minimum-norm steps.
#pragma once

#include "space/space.h"

typedef struct {
    const Space *space;
    bool *is_fixed; // for each variable; the caller may change it between solves
    // Whether to reject a step on which a continuous variable reaches a bound, and to ignore the
    // inequalities. Otherwise the solution may lie on the boundary of either.
    bool is_interior;
    double *scales; // of each variable's step; 0 if it does not move
    double *step;   // in those scales
    double *basis;  // the orthonormal gradients so far, then one in preparation
    size_t rank;
} NewtonSolver;

// False if memory ran out.
bool newton_init(NewtonSolver *solver, const Space *space, Arena *arena);

// Moves `x` onto the equalities and the mixtures' totals, within the bounds but not on the grids.
// On failure, `x` is the last iterate.
bool newton_solve(NewtonSolver *solver, double *x);

// After a successful solve: if the solution is isolated, converges to it fully and rounds it.
// Otherwise its approximations within the tolerance would all count as different points.
void newton_round_isolated_solution(const NewtonSolver *solver, double *x);
