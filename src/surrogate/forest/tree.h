// An extremely randomised regression tree (Geurts et al. 2006): the best of one random split per
// feature.
#pragma once

#include "surrogate/surrogate.h"

typedef struct {
    union {
        double value;      // of a leaf
        double threshold;  // larger values go right
        size_t set_offset; // in Tree.category_sets, of the categories that go right
    };
    uint32_t feature;
    uint32_t left; // 0 in a leaf. The right child follows it
} TreeNode;

typedef struct {
    TreeNode *nodes;
    uint64_t *category_sets; // bit sets
} Tree;

// Column-major training data, and a workspace that is reused for each tree.
typedef struct TreeBuilder TreeBuilder;

[[nodiscard]] gasurr_status tree_builder_create(const FeatureEncoding *encoding,
                                                const Dataset *data, TreeBuilder **builder,
                                                Arena *arena, gasurr_error *error);

// Builds a tree on the training rows in `row_indices`, which it reorders.
[[nodiscard]] gasurr_status tree_build(TreeBuilder *builder, size_t row_count,
                                       uint32_t *row_indices, Random random, Tree *tree,
                                       Arena *arena, gasurr_error *error);

constexpr size_t TREE_BLOCK_SIZE = 512;

// Predicts at most TREE_BLOCK_SIZE rows.
void tree_predict(const Tree *tree, const FeatureEncoding *encoding, size_t row_count,
                  const double *rows, double *values);
