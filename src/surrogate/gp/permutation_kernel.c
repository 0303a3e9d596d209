#include "surrogate/gp/permutation_kernel.h"

#include "numeric/vector.h"

#include <string.h>

size_t permutation_kernel_count_features(const FeatureEncoding *encoding) {
    size_t count = encoding_get_first_permutation_column(encoding);
    for (size_t c = count; c < encoding->feature_count;
         c += COLUMNS_PER_ITEM * encoding->item_counts[c]) {
        count += permutation_kernel_count_distances(encoding->item_counts[c]);
    }
    return count;
}

// Adds one item's matches to the adjacency rows of `sums`, and its mismatches to the others.
[[gnu::always_inline]] static inline void
add_item(size_t item_count, double position, double successor, double predecessor,
         const double *positions, const double *successors, size_t count,
         double sums[restrict DISTANCE_COUNT][DISTANCE_BLOCK_SIZE]) {
    double last = (double)item_count - 1;
    double path_successor = position == last ? -1 : successor;
    double path_predecessor = position == 0 ? -1 : predecessor;
    predecessor = item_count > 2 ? predecessor : -1;
#pragma omp simd
    for (size_t j = 0; j < count; j++) {
        double next = successors[j], path_next = positions[j] == last ? -2 : next;
        double forward = path_next == path_successor ? 1.0 : 0.0;
        sums[DISTANCE_CYCLE][j] +=
            (next == successor ? 1.0 : 0.0) + (next == predecessor ? 1.0 : 0.0);
        sums[DISTANCE_PATH][j] += forward + (path_next == path_predecessor ? 1.0 : 0.0);
        sums[DISTANCE_DIRECTED_PATH][j] += forward;
        sums[DISTANCE_FOOTRULE][j] += fabs(positions[j] - position);
        sums[DISTANCE_HAMMING][j] += positions[j] != position ? 1.0 : 0.0;
    }
}

VECTORIZED void
permutation_kernel_compute_distances(size_t item_count, const double *row, const double *columns,
                                     size_t stride, size_t count,
                                     double distances[DISTANCE_COUNT][DISTANCE_BLOCK_SIZE]) {
    double n = (double)item_count, predecessors[GASURR_MAX_PERMUTATION_ITEMS + 1] = {};
    const double *successors = &row[item_count];
    for (size_t i = 0; i < item_count; i++) {
        predecessors[(size_t)successors[i]] = (double)i;
    }
    memset(distances, 0, DISTANCE_COUNT * sizeof *distances);
    for (size_t i = 0; i < item_count; i++) {
        add_item(item_count, row[i], successors[i], predecessors[i], &columns[i * stride],
                 &columns[(item_count + i) * stride], count, distances);
    }
    const double totals[DISTANCE_COUNT] = {[DISTANCE_CYCLE] = n,
                                           [DISTANCE_PATH] = n - 1,
                                           [DISTANCE_DIRECTED_PATH] = n - 1,
                                           [DISTANCE_FOOTRULE] = n * (n - 1) / 2,
                                           [DISTANCE_HAMMING] = n};
    double is_inactive = row[0] == n;
    for (size_t k = 0; k < DISTANCE_COUNT; k++) {
        double offset = k == DISTANCE_FOOTRULE || k == DISTANCE_HAMMING ? 0 : totals[k];
        double scale = 1 / totals[k];
#pragma omp simd
        for (size_t j = 0; j < count; j++) {
            // An inactive permutation is one more category.
            double inactive_count = is_inactive + (columns[j] == n ? 1.0 : 0.0);
            double distance = fabs(distances[k][j] - offset) * scale;
            distances[k][j] = inactive_count == 0 ? distance : 2 - inactive_count;
        }
    }
}
