#include "surrogate/rbf/order_selection.h"

#include "numeric/vector.h"
#include "surrogate/rbf/training.h"

#include <math.h>
#include <string.h>

// The search ends after this many consecutive orders without improvement.
constexpr size_t MAX_STALLED_ORDERS = 2;

// Bounds the cost of an iteration in high dimensions.
constexpr size_t MAX_PARAMETERS = 400;

typedef struct {
    const OrderSelection *selection;
    ResidualDataset current;  // with the residuals at the current order
    double *targets;          // the input residuals
    double scale;             // of the targets
    DesignMatrix design;      // of all rows
    NetworkTrainer *trainers; // one without each fold, then one with all rows
    TrainingWorkspace workspace;
} OrderSearch;

// Bajer and Holeňa's bound: the components have no more parameters than a fold has training rows.
// One component is always allowed: the priors regularise it, and a GLM has no interior optimum.
static size_t get_max_order(const DesignMatrix *design, const OrderSelection *selection) {
    size_t n = design->row_count * (selection->fold_count - 1) / selection->fold_count;
    size_t order = min_size(n, MAX_PARAMETERS) / network_get_component_size(design);
    return design->input_count ? min_size(max_size(order, 1), selection->max_order) : 0;
}

static gasurr_status init_trainer(OrderSearch *search, const GlmTerms *terms, size_t fold,
                                  Arena *arena, gasurr_error *error) {
    const ResidualDataset *data = &search->current;
    const DesignMatrix *design = &search->design;
    NetworkTrainer *trainer = &search->trainers[fold];
    size_t *row_indices = NEW(arena, size_t, data->row_count);
    double *columns = NEW(arena, double, design->stride * design->term_count);
    trainer->y = NEW(arena, double, design->stride);
    trainer->network.parameters =
        NEW(arena, double,
            network_get_component_offset(design, get_max_order(design, search->selection)));
    TRY(arena_check(arena, error));
    size_t row_count = 0;
    for (size_t i = 0; i < data->row_count; i++) {
        if (data->fold_indices[i] != fold) {
            trainer->y[row_count] =
                search->targets[i * (data->fold_count + 1) + fold] / search->scale;
            row_indices[row_count++] = i;
        }
    }
    trainer->design = glm_build_design(terms, row_count, data->rows, row_indices, columns);
    trainer->random = random_create_stream(search->selection->seed, fold);
    if (row_count) {
        trainer_fit_glm(trainer, &search->workspace);
    }
    return GASURR_OK;
}

// The in-sample or the cross-validated mean squared residual.
static double compute_mse(const ResidualDataset *data, bool in_sample) {
    double sum = 0;
    for (size_t i = 0; i < data->row_count; i++) {
        sum += square(get_residual(data, i, in_sample ? data->fold_count : data->fold_indices[i]));
    }
    return sum / data->row_count;
}

static gasurr_status init_search(OrderSearch *search, const ResidualDataset *data,
                                 const GlmTerms *terms, Arena *arena, gasurr_error *error) {
    size_t fold_count = search->selection->fold_count;
    search->current = *data;
    search->current.residuals = NEW(arena, double, (fold_count + 1) * data->row_count);
    search->targets = COPY(arena, data->residuals, (fold_count + 1) * data->row_count);
    search->scale = fmax(sqrt(compute_mse(data, true)), 1e-12);
    search->trainers = NEW(arena, NetworkTrainer, fold_count + 1);
    double *columns =
        NEW(arena, double, round_up_to_simd_width(data->row_count) * terms->term_count);
    TRY(arena_check(arena, error));
    search->design = glm_build_design(terms, data->row_count, data->rows, nullptr, columns);
    TRY(trainer_init_workspace(&search->workspace, &search->design,
                               get_max_order(&search->design, search->selection), arena, error));
    for (size_t fold = 0; fold <= fold_count; fold++) {
        TRY(init_trainer(search, terms, fold, arena, error));
    }
    return GASURR_OK;
}

// Grows every network to `order`, and stores their residuals in search->current.
static void grow_networks(OrderSearch *search, size_t order) {
    size_t model_count = search->selection->fold_count + 1;
    for (size_t m = 0; m < model_count; m++) {
        NetworkTrainer *trainer = &search->trainers[m];
        if (order && trainer->design.row_count) {
            trainer_grow_network(trainer, order, search->selection->max_iterations,
                                 &search->workspace);
        }
        double *values = search->workspace.residuals;
        network_evaluate(&trainer->network, &search->design, search->workspace.basis_values,
                         values);
        for (size_t i = 0; i < search->current.row_count; i++) {
            search->current.residuals[i * model_count + m] =
                search->targets[i * model_count + m] - search->scale * values[i];
        }
    }
}

// Lower is better.
static double compute_criterion(const ResidualDataset *data, const OrderSelection *selection,
                                size_t parameter_count) {
    if (selection->criterion == CRITERION_MSE) {
        return compute_mse(data, false);
    }
    if (parameter_count + 1 >= data->row_count) {
        return INFINITY; // the model is saturated
    }
    // AICc (Hurvich and Tsai): uncorrected AIC accepts a component that fits one noisy row.
    double n = data->row_count;
    double penalty =
        selection->criterion == CRITERION_AIC ? 2 * n / (n - parameter_count - 1) : log(n);
    double mse = fmax(compute_mse(data, true), 1e-24);
    return n * log(mse) + penalty * parameter_count;
}

// Copies the network on all rows, unscaled, to `best`, and the current residuals to `data`.
static void store_network(const OrderSearch *search, ResidualDataset *data, RbfNetwork *best) {
    const DesignMatrix *design = &search->design;
    const RbfNetwork *network = &search->trainers[data->fold_count].network;
    best->order = network->order;
    memcpy(best->parameters, network->parameters,
           network_get_component_offset(design, network->order) * sizeof *best->parameters);
    for (size_t t = 0; t < design->term_count; t++) {
        best->parameters[t] *= search->scale;
    }
    for (size_t j = 0; j < network->order; j++) {
        best->parameters[network_get_component_offset(design, j) + WEIGHT] *= search->scale;
    }
    memcpy(data->residuals, search->current.residuals,
           (data->fold_count + 1) * data->row_count * sizeof *data->residuals);
}

gasurr_status network_select_order(ResidualDataset *data, const OrderSelection *selection,
                                   FittedNetwork *fitted, Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    OrderSearch search = {.selection = selection};
    TRY(glm_init_terms(&fitted->terms, data->encoding, data->row_count, data->rows, arena, error));
    TRY(init_search(&search, data, &fitted->terms, &scratch, error));
    const DesignMatrix *design = &search.design;
    size_t max_order = get_max_order(design, selection);
    fitted->network =
        (RbfNetwork){0, NEW(arena, double, network_get_component_offset(design, max_order))};
    TRY(arena_check(arena, error));

    double best = compute_criterion(data, selection, 0);
    for (size_t order = 0, stalled_count = 0;
         order <= max_order && stalled_count < MAX_STALLED_ORDERS; order += 1 + order / 3) {
        grow_networks(&search, order);
        double criterion = compute_criterion(&search.current, selection,
                                             order ? network_get_component_offset(design, order)
                                                   : design->term_count);
        if (criterion < best || (order == 0 && !selection->allows_zero_model)) {
            best = criterion;
            store_network(&search, data, &fitted->network);
            stalled_count = 0;
        } else if (order) {
            stalled_count++;
        }
    }
    fitted->mse = compute_mse(data, false);
    return GASURR_OK;
}
