#include "surrogate/rbf/cluster.h"

#include "numeric/vector.h"

#include <float.h>
#include <math.h>
#include <stdint.h>

// Bounds the quadratic cost. Above it, a systematic sample is clustered and the other items are
// assigned to the nearest centroid.
constexpr size_t MAX_SAMPLE_SIZE = 2048;

// The clusters during merging, each identified by the index of one of its items.
typedef struct {
    size_t count, dimension;
    double s_min;
    double *means;  // one column of `count` values for each dimension
    double *sizes;  // 0 once merged into another
    size_t *parent; // the cluster it was merged into, or itself
    double *costs;
    size_t *chain;
} Dendrogram;

// Fills `costs` with the increase in squared error from a merge with `a`; returns the minimum.
VECTORIZED static double compute_merge_costs(Dendrogram *tree, size_t a) {
    size_t count = tree->count;
    double *restrict costs = tree->costs;
    for (size_t b = 0; b < count; b++) {
        costs[b] = 0;
    }
    costs[a] = INFINITY;
    for (size_t d = 0; d < tree->dimension; d++) {
        const double *means = tree->means + d * count;
        double coordinate = means[a];
        for (size_t b = 0; b < count; b++) {
            costs[b] += (means[b] - coordinate) * (means[b] - coordinate);
        }
    }
    double size = tree->sizes[a];
    double size_limit = size < tree->s_min ? INFINITY : tree->s_min;
    double minimum = INFINITY;
#pragma omp simd reduction(min : minimum)
    for (size_t b = 0; b < count; b++) {
        double other_size = tree->sizes[b];
        double cost = costs[b] * (size * other_size / (size + other_size));
        costs[b] = other_size > 0 && other_size < size_limit ? cost : INFINITY;
        minimum = costs[b] < minimum ? costs[b] : minimum;
    }
    return minimum;
}

static void merge_clusters(Dendrogram *tree, size_t into, size_t from) {
    double fraction = tree->sizes[from] / (tree->sizes[into] + tree->sizes[from]);
    for (size_t d = 0; d < tree->dimension; d++) {
        double *means = tree->means + d * tree->count;
        means[into] += fraction * (means[from] - means[into]);
    }
    tree->sizes[into] += tree->sizes[from];
    tree->sizes[from] = 0;
    tree->parent[from] = into;
}

// The nearest-neighbour chain algorithm: merging reciprocal nearest neighbours is equivalent to
// always merging the lowest-cost pair. False if `start` is the only cluster.
static bool follow_chain(Dendrogram *tree, size_t start) {
    size_t length = 0;
    tree->chain[length++] = start;
    while (length) {
        size_t last = tree->chain[length - 1];
        double minimum = compute_merge_costs(tree, last);
        if (minimum >= DBL_MAX) { // Clang's initial value for the reduction
            return false;
        }
        // The tolerance prevents cycles caused by rounding.
        if (length > 1 && (tree->costs[tree->chain[length - 2]] <= minimum * (1 + 1e-9) ||
                           length == tree->count)) {
            merge_clusters(tree, tree->chain[length - 2], last);
            length -= 2;
            continue;
        }
        size_t next = 0;
        while (tree->costs[next] != minimum) {
            next++;
        }
        tree->chain[length++] = next;
    }
    return true;
}

// Equal items share a cluster, regardless of `s_min`.
static void merge_duplicates(Dendrogram *tree) {
    double s_min = tree->s_min;
    tree->s_min = INFINITY;
    for (size_t a = 0; a < tree->count; a++) {
        if (tree->sizes[a] == 0 || compute_merge_costs(tree, a) > 0) {
            continue;
        }
        for (size_t b = a + 1; b < tree->count; b++) {
            if (tree->costs[b] == 0) {
                merge_clusters(tree, a, b);
            }
        }
    }
    tree->s_min = s_min;
}

static void merge_all(Dendrogram *tree) {
    merge_duplicates(tree);
    for (size_t a = 0; a < tree->count; a++) {
        while (tree->sizes[a] > 0 && tree->sizes[a] < tree->s_min) {
            if (!follow_chain(tree, a)) {
                return;
            }
        }
    }
}

// Copies the centroids of the remaining clusters, and writes their indices to tree->chain.
static gasurr_status extract_clusters(Dendrogram *tree, Clusters *clusters, Arena *arena,
                                      gasurr_error *error) {
    *clusters = (Clusters){.dimension = tree->dimension};
    for (size_t a = 0; a < tree->count; a++) {
        tree->chain[a] = clusters->count;
        clusters->count += tree->sizes[a] > 0;
    }
    clusters->centroids = NEW(arena, double, clusters->count * tree->dimension);
    TRY(arena_check(arena, error));
    for (size_t a = 0; a < tree->count; a++) {
        for (size_t d = 0; tree->sizes[a] > 0 && d < tree->dimension; d++) {
            clusters->centroids[tree->chain[a] * tree->dimension + d] =
                tree->means[d * tree->count + a];
        }
    }
    return GASURR_OK;
}

gasurr_status cluster_by_ward(size_t count, size_t dimension, const double *items, size_t s_min,
                              Clusters *clusters, size_t *cluster_indices, Arena *arena,
                              gasurr_error *error) {
    SCRATCH(scratch);
    size_t sample_size = (size_t)fmin(count, fmax(MAX_SAMPLE_SIZE, 4.0 * s_min));
    Dendrogram tree = {
        .count = sample_size,
        .dimension = dimension,
        .s_min = s_min,
        .means = NEW(&scratch, double, sample_size *dimension),
        .sizes = NEW(&scratch, double, sample_size),
        .parent = NEW(&scratch, size_t, sample_size),
        .costs = NEW(&scratch, double, sample_size),
        .chain = NEW(&scratch, size_t, sample_size),
    };
    TRY(arena_check(&scratch, error));
    for (size_t a = 0; a < sample_size; a++) {
        tree.sizes[a] = 1;
        tree.parent[a] = a;
        for (size_t d = 0; d < dimension; d++) {
            tree.means[d * sample_size + a] = items[a * count / sample_size * dimension + d];
        }
    }
    merge_all(&tree);
    TRY(extract_clusters(&tree, clusters, arena, error));
    for (size_t i = 0; sample_size < count && i < count; i++) {
        cluster_indices[i] = cluster_find_nearest(clusters, items + i * dimension, nullptr);
    }
    for (size_t a = 0; a < sample_size; a++) {
        size_t root = a;
        while (tree.parent[root] != root) {
            root = tree.parent[root];
        }
        cluster_indices[a * count / sample_size] = tree.chain[root];
    }
    return GASURR_OK;
}

size_t cluster_find_nearest(const Clusters *clusters, const double *item, const double *costs) {
    size_t nearest = 0;
    double minimum = INFINITY;
    for (size_t k = 0; k < clusters->count; k++) {
        const double *centroid = clusters->centroids + k * clusters->dimension;
        double distance = 0;
        for (size_t d = 0; d < clusters->dimension; d++) {
            distance += (item[d] - centroid[d]) * (item[d] - centroid[d]);
        }
        if (distance < minimum || (distance == minimum && costs && costs[k] < costs[nearest])) {
            minimum = distance;
            nearest = k;
        }
    }
    return nearest;
}
