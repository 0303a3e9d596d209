#include "numeric/vector.h"

#include <cblas.h>
#include <math.h>

// glibc declares its vector exp only under -ffast-math. Clang does not know this attribute.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::simd("notinbranch")]] double exp(double);
#endif

VECTORIZED void vector_exp(size_t count, double *values) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = exp(values[i] < -700 ? -700 : values[i]);
    }
}

double vector_dot(size_t count, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

double vector_orthonormalize(size_t count, size_t rank, const double *basis, double *vector) {
    for (const double *row = basis; row < basis + rank * count; row += count) {
        double component = vector_dot(count, row, vector);
        for (size_t i = 0; i < count; i++) {
            vector[i] -= component * row[i];
        }
    }
    double norm = sqrt(vector_dot(count, vector, vector));
    for (size_t i = 0; i < count && norm > 0; i++) {
        vector[i] /= norm;
    }
    return norm;
}

void matrix_multiply(size_t row_count, size_t inner_count, size_t column_count, const double *a,
                     bool transpose_a, const double *b, bool transpose_b, double *product) {
    cblas_dgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                transpose_b ? CblasTrans : CblasNoTrans, row_count, column_count, inner_count, 1, a,
                transpose_a ? row_count : inner_count, b, transpose_b ? inner_count : column_count,
                0, product, column_count);
}
