// A nonparametric density of an output's values, with tails as heavy as its extremes suggest.
#pragma once

#include <stddef.h>

// `sorted` holds at least two distinct, ascending, finite values.
double marginal_compute_density(size_t count, const double *sorted, double value);
