#include "surrogate/forest/tree.h"

#include <math.h>
#include <string.h>

// The maximum leaf size is this factor times sqrt(row_count): larger leaves average out more noise.
constexpr double LEAF_SIZE_FACTOR = 0.15;

// The rows of a node that has yet to be split.
typedef struct {
    uint32_t node;
    uint32_t row_count;
    uint32_t *rows;
} NodeRows;

typedef struct {
    double gain; // reduction in squared error; negative if there is no valid split
    uint32_t feature;
    double threshold;
} Split;

struct TreeBuilder {
    const FeatureEncoding *encoding;
    size_t row_count;
    double *columns; // column-major features
    const double *y;
    Arena *arena;
    Random random;
    TreeNode *nodes;
    size_t node_count;
    uint64_t *category_sets;
    size_t word_count, word_capacity;
    NodeRows *stack;
    double *values, *residuals;               // of the rows of one node
    double *category_means, *category_counts; // the counts are all 0 between uses
};

gasurr_status tree_builder_create(const FeatureEncoding *encoding, const Dataset *data,
                                  TreeBuilder **builder, Arena *arena, gasurr_error *error) {
    size_t row_count = data->row_count, max_level_count = 0;
    for (size_t c = encoding->numeric_feature_count; c < encoding->feature_count; c++) {
        max_level_count = max_size(max_level_count, encoding->level_counts[c]);
    }
    TreeBuilder initialized = {
        .encoding = encoding,
        .row_count = row_count,
        .columns = NEW(arena, double, row_count * encoding->feature_count),
        .y = data->y,
        .arena = arena,
        .nodes = NEW(arena, TreeNode, 2 * row_count),
        .category_sets = NEW(arena, uint64_t, 1),
        .word_capacity = 1,
        .stack = NEW(arena, NodeRows, row_count + 1),
        .values = NEW(arena, double, row_count),
        .residuals = NEW(arena, double, row_count),
        .category_means = NEW(arena, double, max_level_count),
        .category_counts = NEW(arena, double, max_level_count),
    };
    *builder = COPY(arena, &initialized, 1);
    TRY(arena_check(arena, error));
    for (size_t c = 0; c < encoding->feature_count; c++) {
        for (size_t i = 0; i < row_count; i++) {
            initialized.columns[c * row_count + i] = data->rows[i * encoding->feature_count + c];
        }
    }
    return GASURR_OK;
}

// Gathers a feature's values. A category is replaced by its mean residual, since the optimal binary
// partition is a threshold in that order (Breiman et al. 1984).
static void gather_split_values(TreeBuilder *builder, NodeRows subset, size_t feature) {
    const double *source = builder->columns + feature * builder->row_count;
    double *values = builder->values;
    for (size_t i = 0; i < subset.row_count; i++) {
        values[i] = source[subset.rows[i]];
    }
    if (feature < builder->encoding->numeric_feature_count) {
        return;
    }
    for (size_t i = 0; i < subset.row_count; i++) {
        size_t category = (size_t)values[i];
        double sum =
            builder->category_counts[category]++ > 0 ? builder->category_means[category] : 0;
        builder->category_means[category] = sum + builder->residuals[i];
    }
    for (size_t i = 0; i < subset.row_count; i++) {
        size_t category = (size_t)values[i];
        if (builder->category_counts[category] > 0) {
            builder->category_means[category] /= builder->category_counts[category];
            builder->category_counts[category] = 0;
        }
        values[i] = builder->category_means[category];
    }
}

// The reduction in squared error from a split that leaves both sides non-empty.
static double compute_gain(const TreeBuilder *builder, size_t row_count, double threshold) {
    double sum = 0, right_count = 0;
#pragma omp simd reduction(+ : sum, right_count)
    for (size_t i = 0; i < row_count; i++) {
        double is_right = builder->values[i] > threshold ? 1.0 : 0.0;
        sum += is_right * builder->residuals[i];
        right_count += is_right;
    }
    return sum * sum * row_count / (right_count * (row_count - right_count));
}

static Split draw_split(TreeBuilder *builder, NodeRows subset, size_t feature) {
    gather_split_values(builder, subset, feature);
    const double *values = builder->values;
    double low = values[0], high = values[0];
    for (size_t i = 1; i < subset.row_count; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    double threshold = low + random_uniform(&builder->random) * (high - low);
    return (Split){threshold < high ? compute_gain(builder, subset.row_count, threshold) : -1,
                   feature, threshold};
}

// Ties are common in small nodes. The first feature, which is drawn at random, wins them; the
// tolerance makes that independent of rounding.
static Split find_best_split(TreeBuilder *builder, NodeRows subset) {
    size_t feature_count = builder->encoding->feature_count;
    size_t feature = random_index(&builder->random, feature_count);
    Split best = {.gain = -1};
    for (size_t k = 0; k < feature_count && (subset.row_count > 2 || best.gain < 0); k++) {
        Split split = draw_split(builder, subset, feature);
        best = split.gain > best.gain + 1e-9 * fabs(best.gain) ? split : best;
        feature = feature + 1 < feature_count ? feature + 1 : 0;
    }
    return best;
}

// Stores the set of categories that go right. Those absent from the node get a random side, which
// raises the ensemble variance for them. False if out of memory.
static bool store_category_set(TreeBuilder *builder, NodeRows subset, Split split, TreeNode *node) {
    size_t set_size = (builder->encoding->level_counts[split.feature] + 63) / 64;
    if (!RESERVE(builder->arena, builder->category_sets, builder->word_capacity,
                 builder->word_count + set_size)) {
        return false;
    }
    node->set_offset = builder->word_count;
    uint64_t *set = builder->category_sets + builder->word_count;
    builder->word_count += set_size;
    for (size_t w = 0; w < set_size; w++) {
        set[w] = random_bits(&builder->random);
    }
    for (size_t i = 0; i < subset.row_count; i++) {
        size_t category =
            (size_t)builder->columns[split.feature * builder->row_count + subset.rows[i]];
        set[category / 64] &= ~((uint64_t)1 << category % 64);
        set[category / 64] |= (uint64_t)(builder->values[i] > split.threshold) << category % 64;
    }
    return true;
}

// Moves the rows that go left to the front, and counts them.
static uint32_t partition_rows(NodeRows subset, const double *values, double threshold) {
    uint32_t left = 0;
    for (size_t i = 0; i < subset.row_count; i++) {
        uint32_t row = subset.rows[i];
        subset.rows[i] = subset.rows[left];
        subset.rows[left] = row;
        left += values[i] <= threshold;
    }
    return left;
}

// Makes the node a leaf, and computes its residuals. False if its targets are constant.
static bool make_leaf(TreeBuilder *builder, NodeRows subset) {
    double sum = 0;
    bool varies = false;
    for (size_t i = 0; i < subset.row_count; i++) {
        sum += builder->y[subset.rows[i]];
        varies |= builder->y[subset.rows[i]] != builder->y[subset.rows[0]];
    }
    double mean = sum / subset.row_count;
    for (size_t i = 0; i < subset.row_count; i++) {
        builder->residuals[i] = builder->y[subset.rows[i]] - mean;
    }
    builder->nodes[subset.node] = (TreeNode){.value = mean};
    return varies;
}

// Writes the node's two children to `children`. False if it remains a leaf.
static bool split_node(TreeBuilder *builder, NodeRows subset, NodeRows *children) {
    if (!make_leaf(builder, subset) ||
        subset.row_count <= LEAF_SIZE_FACTOR * sqrt(builder->row_count)) {
        return false;
    }
    Split split = find_best_split(builder, subset);
    if (split.gain < 0) {
        return false;
    }
    TreeNode node = {
        .threshold = split.threshold, .feature = split.feature, .left = builder->node_count};
    gather_split_values(builder, subset, split.feature);
    if (split.feature >= builder->encoding->numeric_feature_count &&
        !store_category_set(builder, subset, split, &node)) {
        return false;
    }
    uint32_t left = partition_rows(subset, builder->values, split.threshold);
    builder->nodes[subset.node] = node;
    builder->node_count += 2;
    children[0] = (NodeRows){node.left, left, subset.rows};
    children[1] = (NodeRows){node.left + 1, subset.row_count - left, subset.rows + left};
    return true;
}

gasurr_status tree_build(TreeBuilder *builder, size_t row_count, uint32_t *row_indices,
                         Random random, Tree *tree, Arena *arena, gasurr_error *error) {
    builder->random = random;
    builder->node_count = 1;
    builder->word_count = 1; // a word for goes_right() to read at numeric features
    builder->stack[0] = (NodeRows){0, row_count, row_indices};
    for (size_t stack_size = 1; stack_size;) {
        stack_size--;
        stack_size +=
            split_node(builder, builder->stack[stack_size], builder->stack + stack_size) ? 2 : 0;
    }
    TRY(arena_check(builder->arena, error));
    tree->nodes = COPY(arena, builder->nodes, builder->node_count);
    tree->category_sets = COPY(arena, builder->category_sets, builder->word_count);
    return arena_check(arena, error);
}

// Evaluates both tests and masks one, since a branch on the feature type is often mispredicted.
static bool goes_right(const Tree *tree, const FeatureEncoding *encoding, const TreeNode *node,
                       double value) {
    size_t categorical = node->feature >= encoding->numeric_feature_count;
    size_t category = (size_t)llrint(value) & -categorical;
    size_t in_set =
        tree->category_sets[(node->set_offset & -categorical) + category / 64] >> category % 64;
    return (in_set & categorical) | ((value > node->threshold) & !categorical);
}

// Branch-free traversal: all rows descend one level per iteration.
void tree_predict(const Tree *tree, const FeatureEncoding *encoding, size_t row_count,
                  const double *rows, double *values) {
    struct {
        uint32_t row, node;
    } cursors[TREE_BLOCK_SIZE];
    size_t active_count = tree->nodes[0].left ? row_count : 0;
    for (size_t i = 0; i < row_count; i++) {
        cursors[i].row = i;
        cursors[i].node = 0;
        values[i] = tree->nodes[0].value;
    }
    while (active_count) {
        size_t next_count = 0;
        for (size_t i = 0; i < active_count; i++) {
            uint32_t row = cursors[i].row;
            const TreeNode *node = tree->nodes + cursors[i].node;
            uint32_t child =
                node->left + goes_right(tree, encoding, node,
                                        rows[row * encoding->feature_count + node->feature]);
            values[row] = tree->nodes[child].value;
            cursors[next_count].row = row;
            cursors[next_count].node = child;
            next_count += tree->nodes[child].left != 0;
        }
        active_count = next_count;
    }
}
