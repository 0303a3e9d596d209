// The distances between permutations. The kernel treats each as a categorical feature with a
// fractional mismatch and its own length scale, so the data decide which of them apply. One minus
// each is positive semidefinite, and so an additive term is linear in its edges or positions.
#pragma once

#include "space/encoding.h"

typedef enum {
    DISTANCE_CYCLE,    // the fraction of neighbours not shared, where the last adjoins the first
    DISTANCE_FOOTRULE, // Spearman's: how far the items move
    DISTANCE_PATH,     // as for a cycle, without that pair
    DISTANCE_DIRECTED_PATH, // the fraction of successors not shared
    DISTANCE_HAMMING,       // the fraction of items at another position
    DISTANCE_COUNT,
} PermutationDistance;

constexpr size_t DISTANCE_BLOCK_SIZE = 64;

// The length scale of distance k is that of a permutation's kth column.
static inline size_t permutation_kernel_count_distances(size_t item_count) {
    return min_size(DISTANCE_COUNT, COLUMNS_PER_ITEM * item_count);
}

// The number of features that the kernel averages over.
size_t permutation_kernel_count_features(const FeatureEncoding *encoding);

// From `row` to at most DISTANCE_BLOCK_SIZE column-major points. `row` and `columns` start at the
// permutation's first column.
void permutation_kernel_compute_distances(size_t item_count, const double *row,
                                          const double *columns, size_t stride, size_t count,
                                          double distances[DISTANCE_COUNT][DISTANCE_BLOCK_SIZE]);
