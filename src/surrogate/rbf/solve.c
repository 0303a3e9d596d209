#include "surrogate/rbf/solve.h"

#include <lapacke.h>

bool solve_positive_definite(size_t size, double *matrix, double *vector) {
    return LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', size, 1, matrix, size, vector, size) == 0;
}
