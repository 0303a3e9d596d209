// Vectorised loops.
#pragma once

#include <stddef.h>

// Compiles a function once for each vector width, and picks one when the program starts.
#ifdef __x86_64__
#define VECTORIZED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define VECTORIZED
#endif

// Rows padded to this many doubles leave no scalar tail in a vectorised loop.
static inline size_t round_up_to_simd_width(size_t count) {
    return (count + 7) / 8 * 8;
}

// Replaces each value by its exponential. Arguments are clamped at -700, below which exp is slow.
void vector_exp(size_t count, double *values);

double vector_dot(size_t count, const double *a, const double *b);

// One step of Gram-Schmidt: makes `vector` orthogonal to the `rank` orthonormal rows of `basis`.
// Returns the norm that it then has, and scales it to 1 unless that is 0.
double vector_orthonormalize(size_t count, size_t rank, const double *basis, double *vector);

// The row-major product of `a` and `b`, each optionally transposed. Hold BLAS for it.
void matrix_multiply(size_t row_count, size_t inner_count, size_t column_count, const double *a,
                     bool transpose_a, const double *b, bool transpose_b, double *product);
