// Scalar replacements for libmvec, OpenBLAS and LAPACK, and a registry of the two RBF models.
#include "numeric/blas.h"
#include "numeric/vector.h"
#include "surrogate/rbf/solve.h"
#include "surrogate/surrogate.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

void vector_exp(size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = exp(values[i] < -700 ? -700 : values[i]);
    }
}

gasurr_status blas_acquire(Arena *, gasurr_error *) {
    return GASURR_OK;
}

bool solve_positive_definite(size_t size, double *matrix, double *vector) {
    gsl_matrix square = gsl_matrix_view_array(matrix, size, size).matrix;
    gsl_vector solution = gsl_vector_view_array(vector, size).vector;
    gsl_set_error_handler_off();
    gsl_matrix_transpose(&square); // GSL stores rows
    return gsl_linalg_cholesky_decomp1(&square) == GSL_SUCCESS &&
           gsl_linalg_cholesky_svx(&square, &solution) == GSL_SUCCESS;
}

gasurr_status surrogate_find_type(const char *name, const SurrogateType **type,
                                  gasurr_error *error) {
    *type = strcmp(name, RBF_GLM_TYPE.name) == 0 ? &RBF_GLM_TYPE : &RBF_DSCL_TYPE;
    return strcmp(name, (*type)->name) == 0 ? GASURR_OK
                                            : error_invalid(error, "%s has no scalar build", name);
}
