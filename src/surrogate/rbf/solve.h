// The RBF models' only LAPACK call, in its own file so that the scalar benchmark can replace it.
#pragma once

#include <stddef.h>

// Cholesky solve in place. `matrix` is a column-major lower triangle, and is overwritten. False
// unless it is positive definite.
[[nodiscard]] bool solve_positive_definite(size_t size, double *matrix, double *vector);
