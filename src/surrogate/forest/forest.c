// An ensemble of extremely randomised trees (Geurts et al. 2006).
#include "surrogate/surrogate.h"

#include "surrogate/folds.h"
#include "surrogate/forest/tree.h"
#include "surrogate/uncertainty.h"

#include <math.h>
#include <string.h>

constexpr size_t FULL_FIT_TREE_COUNT = 100;
constexpr size_t FAST_FIT_TREE_COUNT = 40;

// Each tree omits one fold; these out-of-bag residuals calibrate the predictive sd.
constexpr size_t MAX_FOLD_COUNT = 10;

// The fraction of the expected squared error that is independent of the ensemble variance.
constexpr double HOMOSCEDASTIC_FRACTION = 0.2;

typedef struct {
    const FeatureEncoding *encoding;
    size_t tree_count;
    Tree *trees;
    double mse;            // out-of-bag
    double variance_scale; // `mse` divided by the mean out-of-bag ensemble variance
    EmpiricalUncertainty uncertainty;
} Forest;

// The running mean and variance of the trees' predictions at one row (Welford's algorithm).
typedef struct {
    double n, mean, m2;
} RunningStats;

static void add_sample(RunningStats *stats, double value) {
    double delta = value - stats->mean;
    stats->mean += delta / ++stats->n;
    stats->m2 += delta * (value - stats->mean);
}

static double get_variance(const RunningStats *stats) {
    return stats->n > 1 ? stats->m2 / (stats->n - 1) : 0;
}

static void predict_forest(void *model, size_t row_count, const double *rows, double *mean,
                           double *sd) {
    Forest *forest = model;
    size_t feature_count = forest->encoding->feature_count;
    RunningStats stats[TREE_BLOCK_SIZE];
    double values[TREE_BLOCK_SIZE];
    memset(stats, 0, row_count * sizeof *stats);
    for (size_t t = 0; t < forest->tree_count; t++) {
        tree_predict(&forest->trees[t], forest->encoding, row_count, rows, values);
        for (size_t i = 0; i < row_count; i++) {
            add_sample(&stats[i], values[i]);
        }
    }
    for (size_t i = 0; i < row_count; i++) {
        mean[i] = stats[i].mean;
        if (sd) {
            double local_mse = forest->variance_scale > 0
                                   ? forest->variance_scale * get_variance(&stats[i])
                                   : forest->mse;
            double expected_mse =
                HOMOSCEDASTIC_FRACTION * forest->mse + (1 - HOMOSCEDASTIC_FRACTION) * local_mse;
            sd[i] = uncertainty_compute_sd(&forest->uncertainty, rows + i * feature_count,
                                           expected_mse);
        }
    }
}

// Builds the trees, and accumulates their out-of-bag predictions in `stats`.
static gasurr_status build_trees(Forest *forest, const FitOptions *options, RunningStats *stats,
                                 Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    const Dataset *data = &options->data;
    size_t *fold_indices = NEW(&scratch, size_t, data->row_count);
    uint32_t *row_indices = NEW(&scratch, uint32_t, data->row_count);
    TreeBuilder *builder;
    TRY(tree_builder_create(forest->encoding, data, &builder, &scratch, error));
    Random random = random_create_stream(options->seed, SIZE_MAX);
    size_t fold_count = min_size(data->row_count, MAX_FOLD_COUNT);
    for (size_t t = 0; t < forest->tree_count; t++) {
        if (t % fold_count == 0) {
            TRY(folds_assign(forest->encoding, data, FOLDS_GROUPED_IF_SPARSE, fold_count, &random,
                             &(Folds){.indices = fold_indices}, error));
        }
        size_t row_count = 0;
        for (size_t i = 0; i < data->row_count; i++) {
            row_indices[row_count] = i;
            row_count += fold_indices[i] != t % fold_count;
        }
        Tree *tree = &forest->trees[t];
        TRY(tree_build(builder, row_count, row_indices, random_create_stream(options->seed, t),
                       tree, arena, error));
        for (size_t i = 0; i < data->row_count; i++) {
            if (fold_indices[i] == t % fold_count) {
                double value;
                tree_predict(tree, forest->encoding, 1,
                             data->rows + i * forest->encoding->feature_count, &value);
                add_sample(&stats[i], value);
            }
        }
    }
    return GASURR_OK;
}

static gasurr_status fit_forest(const FitOptions *options, Arena *arena, void **model,
                                gasurr_error *error) {
    SCRATCH(scratch);
    size_t row_count = options->data.row_count;
    size_t tree_count = options->fast_fit ? FAST_FIT_TREE_COUNT : FULL_FIT_TREE_COUNT;
    tree_count = options_get_size(options->surrogate_options, "trees", tree_count);
    Forest initialized = {.encoding = options->encoding,
                          .tree_count = tree_count,
                          .trees = NEW(arena, Tree, tree_count)};
    Forest *forest = COPY(arena, &initialized, 1);
    RunningStats *stats = NEW(&scratch, RunningStats, row_count);
    double *errors = NEW(&scratch, double, row_count);
    TRY(arena_check(arena, error));
    TRY(arena_check(&scratch, error));
    TRY(build_trees(forest, options, stats, arena, error));

    // With fewer trees than folds, rows that are never out of bag are predicted as the mean, 0.
    double mean_variance = 0;
    for (size_t i = 0; i < row_count; i++) {
        errors[i] = options->data.y[i] - stats[i].mean;
        forest->mse += errors[i] * errors[i] / row_count;
        mean_variance += get_variance(&stats[i]) / row_count;
    }
    forest->variance_scale = mean_variance > 1e-3 * forest->mse ? forest->mse / mean_variance : 0;
    *model = forest;
    return uncertainty_init(&forest->uncertainty, options, errors, arena, error);
}

static double get_noise_sd(const void *model, const double *) {
    return ((const Forest *)model)->uncertainty.noise_sd;
}

const SurrogateType FOREST_TYPE = {
    .name = "forest",
    .options = (const OptionSpec[]){{"trees", OPTION_INTEGER, .min = 1, .max = 10'000}, {}},
    .max_batch_size = TREE_BLOCK_SIZE,
    .fit = fit_forest,
    .predict = predict_forest,
    .get_noise_sd = get_noise_sd};
