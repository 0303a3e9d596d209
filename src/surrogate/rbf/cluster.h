// Ward's agglomerative clustering with a minimum cluster size.
#pragma once

#include "base/arena.h"

typedef struct {
    size_t count;
    size_t dimension;
    double *centroids;
} Clusters;

// Clusters `count` items by Ward's criterion, but never merges two clusters that both have `s_min`
// items. Each cluster therefore has at least `s_min` items, unless there is only one.
[[nodiscard]] gasurr_status cluster_by_ward(size_t count, size_t dimension, const double *items,
                                            size_t s_min, Clusters *clusters,
                                            size_t *cluster_indices, Arena *arena,
                                            gasurr_error *error);

// The cluster with the nearest centroid. The optional `costs` break ties; the lower wins.
size_t cluster_find_nearest(const Clusters *clusters, const double *item, const double *costs);
