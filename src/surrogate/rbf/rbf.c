// The RBF/GLM and RBF/DSCL models for mixed variables (Bajer and Holeňa, CEUR-WS 990).
//
// Each is a global model, a clustering of the rows by a key, and one residual network per cluster.
// RBF/GLM's key is the global network's prediction minus the GLM's. RBF/DSCL has no global network,
// and its key is the vector of indicators.
#include "surrogate/surrogate.h"

#include "numeric/vector.h"
#include "surrogate/folds.h"
#include "surrogate/rbf/cluster.h"
#include "surrogate/rbf/order_selection.h"
#include "surrogate/uncertainty.h"

#include <math.h>
#include <string.h>

// Rows per prediction block, chosen so that their design matrix stays in the cache.
constexpr size_t BLOCK_SIZE = 128;

constexpr OrderSelection FULL_FIT = {.fold_count = 5, .max_order = 32, .max_iterations = 12};
constexpr OrderSelection FAST_FIT = {.fold_count = 3, .max_order = 8, .max_iterations = 6};

typedef struct {
    bool has_global_network; // RBF/GLM, else RBF/DSCL
    FittedNetwork global;
    Clusters clusters;
    FittedNetwork *locals;
    double *cluster_mse; // cross-validated
    EmpiricalUncertainty uncertainty;
    double *columns, *basis_values, *values, *discrete, *keys; // workspace for one block
} RbfModel;

static size_t get_key_dimension(const RbfModel *rbf) {
    return rbf->has_global_network ? 1 : rbf->global.terms.indicator_count;
}

// Writes the global predictions to rbf->values, and the cluster keys, for at most BLOCK_SIZE rows.
static void evaluate_global(RbfModel *rbf, size_t row_count, const double *rows, double *keys) {
    const RbfNetwork *network = &rbf->global.network;
    DesignMatrix design =
        glm_build_design(&rbf->global.terms, row_count, rows, nullptr, rbf->columns);
    network_evaluate(network, &design, rbf->basis_values, rbf->values);
    if (rbf->has_global_network) {
        glm_evaluate(&design, network->parameters, design.input_count, design.term_count,
                     rbf->discrete);
        for (size_t i = 0; i < row_count; i++) {
            double continuous = rbf->values[i] - rbf->discrete[i];
            keys[i] = continuous - rbf->discrete[i];
        }
        return;
    }
    size_t dimension = get_key_dimension(rbf);
    for (size_t i = 0; i < row_count; i++) {
        for (size_t k = 0; k < dimension; k++) {
            keys[i * dimension + k] = design.columns[(design.input_count + k) * design.stride + i];
        }
    }
}

static void predict_rbf(void *model, size_t row_count, const double *rows, double *mean,
                        double *sd) {
    RbfModel *rbf = model;
    size_t cluster_indices[BLOCK_SIZE], row_indices[BLOCK_SIZE];
    evaluate_global(rbf, row_count, rows, rbf->keys);
    for (size_t i = 0; i < row_count; i++) {
        mean[i] = rbf->values[i];
        cluster_indices[i] = cluster_find_nearest(
            &rbf->clusters, rbf->keys + i * get_key_dimension(rbf), rbf->cluster_mse);
        if (sd) {
            const double *row = rows + i * rbf->uncertainty.encoding->feature_count;
            sd[i] = uncertainty_compute_sd(&rbf->uncertainty, row,
                                           rbf->cluster_mse[cluster_indices[i]]);
        }
    }
    for (size_t k = 0; k < rbf->clusters.count; k++) {
        size_t member_count = 0;
        for (size_t i = 0; i < row_count; i++) {
            row_indices[member_count] = i;
            member_count += cluster_indices[i] == k;
        }
        if (member_count) {
            DesignMatrix design = glm_build_design(&rbf->locals[k].terms, member_count, rows,
                                                   row_indices, rbf->columns);
            network_evaluate(&rbf->locals[k].network, &design, rbf->basis_values, rbf->values);
        }
        for (size_t i = 0; i < member_count; i++) {
            mean[row_indices[i]] += rbf->values[i];
        }
    }
}

static OrderSelection get_order_selection(const FitOptions *options) {
    const Options *settings = options->surrogate_options;
    OrderSelection selection = options->fast_fit ? FAST_FIT : FULL_FIT;
    size_t fold_count = options_get_size(settings, "folds", selection.fold_count);
    selection.fold_count = min_size(fold_count, options->data.row_count);
    selection.criterion = options_has_value(settings, "criterion", "aic")   ? CRITERION_AIC
                          : options_has_value(settings, "criterion", "bic") ? CRITERION_BIC
                                                                            : CRITERION_MSE;
    selection.seed = options->seed;
    return selection;
}

// The default allows several components per cluster, and grows with the row count.
static size_t get_min_cluster_size(const FitOptions *options) {
    double min_rows = 30 + 4.0 * options->encoding->numeric_feature_count;
    size_t size = (size_t)fmax(min_rows, fmin(options->data.row_count / 10.0, 200));
    return options_get_size(options->surrogate_options, "s_min", size);
}

static gasurr_status allocate_dataset(ResidualDataset *data, const FeatureEncoding *encoding,
                                      size_t row_count, size_t fold_count, Arena *arena,
                                      gasurr_error *error) {
    *data = (ResidualDataset){
        .encoding = encoding,
        .row_count = row_count,
        .fold_count = fold_count,
        .rows = NEW(arena, double, row_count * encoding->feature_count),
        .fold_indices = NEW(arena, size_t, row_count),
        .residuals = NEW(arena, double, (fold_count + 1) * row_count),
    };
    return arena_check(arena, error);
}

// Copies the training rows, with the targets as the initial residuals.
static gasurr_status init_dataset(ResidualDataset *data, const FitOptions *options,
                                  size_t fold_count, Arena *arena, gasurr_error *error) {
    const Dataset *source = &options->data;
    TRY(allocate_dataset(data, options->encoding, source->row_count, fold_count, arena, error));
    memcpy(data->rows, source->rows,
           data->row_count * data->encoding->feature_count * sizeof(double));
    for (size_t i = 0; i < data->row_count * (fold_count + 1); i++) {
        data->residuals[i] = source->y[i / (fold_count + 1)];
    }
    Random random = random_create_stream(options->seed, SIZE_MAX);
    return folds_assign(data->encoding, source, FOLDS_GROUPED_IF_SPARSE, fold_count, &random,
                        &(Folds){.indices = data->fold_indices}, error);
}

// Fits cluster `k` to the global model's residuals, and writes its held-out residuals to `errors`.
static gasurr_status fit_local(RbfModel *rbf, size_t k, const ResidualDataset *data,
                               const size_t *cluster_indices, const OrderSelection *selection,
                               double *errors, Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    size_t dimension = data->encoding->feature_count, model_count = data->fold_count + 1,
           row_count = 0;
    size_t *row_indices = NEW(&scratch, size_t, data->row_count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < data->row_count; i++) {
        row_indices[row_count] = i;
        row_count += cluster_indices[i] == k;
    }
    ResidualDataset subset;
    TRY(allocate_dataset(&subset, data->encoding, row_count, data->fold_count, &scratch, error));
    for (size_t i = 0; i < row_count; i++) {
        subset.fold_indices[i] = data->fold_indices[row_indices[i]];
        memcpy(subset.rows + i * dimension, data->rows + row_indices[i] * dimension,
               dimension * sizeof(double));
        memcpy(subset.residuals + i * model_count, data->residuals + row_indices[i] * model_count,
               model_count * sizeof(double));
    }
    OrderSelection local = *selection;
    local.allows_zero_model = true;
    // A single cluster's network would duplicate the global network.
    local.max_order =
        rbf->has_global_network && rbf->clusters.count == 1 ? 0 : selection->max_order;
    TRY(network_select_order(&subset, &local, &rbf->locals[k], arena, error));
    rbf->cluster_mse[k] = rbf->locals[k].mse;
    for (size_t i = 0; i < row_count; i++) {
        errors[row_indices[i]] = get_residual(&subset, i, subset.fold_indices[i]);
    }
    return GASURR_OK;
}

static gasurr_status allocate_workspace(RbfModel *rbf, size_t max_order, Arena *arena,
                                        gasurr_error *error) {
    const FeatureEncoding *encoding = rbf->global.terms.encoding;
    rbf->columns = NEW(arena, double, BLOCK_SIZE *glm_get_max_term_count(encoding));
    rbf->basis_values = NEW(arena, double, BLOCK_SIZE *max_order);
    rbf->values = NEW(arena, double, BLOCK_SIZE);
    rbf->discrete = NEW(arena, double, BLOCK_SIZE);
    rbf->keys = NEW(arena, double, BLOCK_SIZE *get_key_dimension(rbf));
    return arena_check(arena, error);
}

static gasurr_status fit_clusters(RbfModel *rbf, const FitOptions *options,
                                  const ResidualDataset *data, const OrderSelection *selection,
                                  Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    size_t row_count = data->row_count, dimension = get_key_dimension(rbf);
    double *keys = NEW(&scratch, double, row_count *dimension);
    size_t *cluster_indices = NEW(&scratch, size_t, row_count);
    double *errors = NEW(&scratch, double, row_count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < row_count; i += BLOCK_SIZE) {
        evaluate_global(rbf, min_size(row_count - i, BLOCK_SIZE),
                        data->rows + i * data->encoding->feature_count, keys + i * dimension);
    }
    TRY(cluster_by_ward(row_count, dimension, keys, get_min_cluster_size(options), &rbf->clusters,
                        cluster_indices, arena, error));
    rbf->locals = NEW(arena, FittedNetwork, rbf->clusters.count);
    rbf->cluster_mse = NEW(arena, double, rbf->clusters.count);
    TRY(arena_check(arena, error));
    for (size_t k = 0; k < rbf->clusters.count; k++) {
        TRY(fit_local(rbf, k, data, cluster_indices, selection, errors, arena, error));
    }
    return uncertainty_init(&rbf->uncertainty, options, errors, arena, error);
}

static gasurr_status fit_rbf(bool has_global_network, const FitOptions *options, Arena *arena,
                             void **model, gasurr_error *error) {
    SCRATCH(scratch);
    RbfModel *rbf = NEW(arena, RbfModel, 1);
    TRY(arena_check(arena, error));
    *model = rbf;
    rbf->has_global_network = has_global_network;
    OrderSelection selection = get_order_selection(options);
    ResidualDataset data;
    TRY(init_dataset(&data, options, selection.fold_count, &scratch, error));
    OrderSelection global = selection;
    global.max_order = has_global_network ? selection.max_order : 0;
    TRY(network_select_order(&data, &global, &rbf->global, arena, error));
    TRY(allocate_workspace(rbf, selection.max_order, arena, error));
    return fit_clusters(rbf, options, &data, &selection, arena, error);
}

static gasurr_status fit_glm(const FitOptions *options, Arena *arena, void **model,
                             gasurr_error *error) {
    return fit_rbf(true, options, arena, model, error);
}

static gasurr_status fit_dscl(const FitOptions *options, Arena *arena, void **model,
                              gasurr_error *error) {
    return fit_rbf(false, options, arena, model, error);
}

static double get_noise_sd(const void *model, const double *) {
    return ((const RbfModel *)model)->uncertainty.noise_sd;
}

static const OptionSpec OPTIONS[] = {
    {"s_min", OPTION_INTEGER, .min = 2, .max = 1'000'000},
    {"criterion", .words = {"mse", "aic", "bic"}},
    {"folds", OPTION_INTEGER, .min = 2, .max = 100},
    {},
};

const SurrogateType RBF_GLM_TYPE = {.name = "rbf-glm",
                                    .options = OPTIONS,
                                    .max_batch_size = BLOCK_SIZE,
                                    .fit = fit_glm,
                                    .predict = predict_rbf,
                                    .get_noise_sd = get_noise_sd};
const SurrogateType RBF_DSCL_TYPE = {.name = "rbf-dscl",
                                     .options = OPTIONS,
                                     .max_batch_size = BLOCK_SIZE,
                                     .fit = fit_dscl,
                                     .predict = predict_rbf,
                                     .get_noise_sd = get_noise_sd};
