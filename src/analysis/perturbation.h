// Changes some variables of a point, and keeps the rest of it consistent.
#pragma once

#include "space/space.h"

typedef struct {
    size_t variable;
    double value;
} Perturbation;

// Applies `changes` to `x`. The other components of a mixture compensate in proportion, and
// conditional variables become active or inactive. False if the result violates a constraint.
bool perturbation_apply(const Space *space, size_t count, const Perturbation *changes, double *x);
