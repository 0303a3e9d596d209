// Instances of a scalable test function: shifted, rotated and optionally with mixed variables.
#pragma once

#include "problems/problems.h"

// A function to minimise. Its minimum must be global over all of R^n, because a rotation maps
// points outside the bounds.
typedef struct {
    double (*evaluate)(size_t dimension, const double *z);
    double low, high;
    double minimizer;                      // every coordinate of it, unless:
    double (*get_minimizer)(size_t index); // optional
    size_t min_dimension;
} TestFunction;

// Builtin.instantiate for a table entry whose `data` is a TestFunction.
[[nodiscard]] gasurr_status instance_create(Builtin *builtin, BuiltinParameters *parameters,
                                            Arena *arena, gasurr_error *error);
