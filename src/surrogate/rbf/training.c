#include "surrogate/rbf/training.h"

#include "numeric/vector.h"
#include "surrogate/rbf/solve.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// Precisions of the normal priors, for standardised inputs and outputs.
constexpr double WEIGHT_PRECISION = 0.25;
constexpr double BASIS_PRECISION = 0.2;

// Bounds the cost: a larger GLM keeps its initial coefficients, except the intercept.
constexpr size_t MAX_FREE_TERMS = 128;

// A new component is the best of a grid of candidate centres and widths.
constexpr size_t CANDIDATE_CENTER_COUNT = 6;
constexpr size_t CANDIDATE_WIDTH_COUNT = 5;

// Levenberg-Marquardt stops when the relative decrease of the cost is below this.
constexpr double RELATIVE_TOLERANCE = 2e-3;

static size_t get_first_free_index(const DesignMatrix *design) {
    return design->term_count > MAX_FREE_TERMS ? design->term_count - 1 : 0;
}

gasurr_status trainer_init_workspace(TrainingWorkspace *workspace, const DesignMatrix *design,
                                     size_t order, Arena *arena, gasurr_error *error) {
    size_t parameter_count = network_get_component_offset(design, order);
    size_t free_count = order ? parameter_count - get_first_free_index(design) : 0;
    size_t factor_size = max_size(free_count, design->term_count);
    *workspace = (TrainingWorkspace){
        .basis_values = NEW(arena, double, design->stride *order),
        .residuals = NEW(arena, double, design->stride),
        .distances = NEW(arena, double, design->stride),
        .jacobian = NEW(arena, double, design->stride *free_count),
        .normal_matrix = NEW(arena, double, free_count *free_count),
        .factor = NEW(arena, double, factor_size *factor_size),
        .gradient = NEW(arena, double, free_count),
        .candidate = NEW(arena, double, parameter_count),
    };
    return arena_check(arena, error);
}

// The log precision of a component about as wide as the data.
static double get_prior_log_precision(const DesignMatrix *design) {
    return -log((double)design->input_count);
}

// The features share a total variance of 1, so the prior tightens as their count grows.
static double get_ridge_precision(const DesignMatrix *design) {
    return design->feature_count > 8 ? design->feature_count / 2.0 : 4;
}

typedef struct {
    double mean, precision;
} Prior;

static Prior get_prior(const DesignMatrix *design, size_t parameter) {
    if (parameter < design->term_count) {
        return (Prior){0, parameter + 1 < design->term_count ? get_ridge_precision(design) : 0};
    }
    size_t start = network_get_component_offset(design, 0);
    size_t kind =
        parameter < start ? CENTER : (parameter - start) % network_get_component_size(design);
    return (Prior){kind == LOG_PRECISION ? get_prior_log_precision(design) : 0,
                   kind == WEIGHT ? WEIGHT_PRECISION : BASIS_PRECISION};
}

// The sum of squared residuals. Leaves the residuals and basis values in the workspace.
VECTORIZED static double compute_sse(const NetworkTrainer *trainer, const RbfNetwork *network,
                                     TrainingWorkspace *workspace) {
    network_evaluate(network, &trainer->design, workspace->basis_values, workspace->residuals);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < trainer->design.stride; i++) {
        workspace->residuals[i] = trainer->y[i] - workspace->residuals[i];
        sum += workspace->residuals[i] * workspace->residuals[i];
    }
    return sum;
}

static double compute_penalty(const NetworkTrainer *trainer, const RbfNetwork *network) {
    double sum = 0;
    for (size_t p = 0; p < network_get_component_offset(&trainer->design, network->order); p++) {
        Prior prior = get_prior(&trainer->design, p);
        double offset = network->parameters[p] - prior.mean;
        sum += prior.precision * offset * offset;
    }
    return trainer->variance * sum;
}

static void estimate_variance(NetworkTrainer *trainer, TrainingWorkspace *workspace) {
    const DesignMatrix *design = &trainer->design;
    double parameter_count =
        design->term_count + trainer->network.order * network_get_component_size(design);
    double degrees_of_freedom = fmax(design->row_count - parameter_count, design->row_count / 4.0);
    trainer->variance =
        fmax(compute_sse(trainer, &trainer->network, workspace) / degrees_of_freedom, 1e-8);
}

void trainer_fit_glm(NetworkTrainer *trainer, TrainingWorkspace *workspace) {
    trainer->variance = 0.5;
    trainer->damping = 1e-2;
    for (size_t pass = 0; pass < 2; pass++) {
        glm_fit(&trainer->design, trainer->y,
                get_ridge_precision(&trainer->design) * trainer->variance,
                trainer->network.parameters, workspace->factor);
        estimate_variance(trainer, workspace);
    }
}

// Tournament selection of a row by its absolute residual.
static size_t select_residual_row(NetworkTrainer *trainer, const double *residuals,
                                  size_t tournament_size) {
    size_t worst = random_index(&trainer->random, trainer->design.row_count);
    for (size_t k = 1; k < tournament_size; k++) {
        size_t row = random_index(&trainer->random, trainer->design.row_count);
        worst = fabs(residuals[row]) > fabs(residuals[worst]) ? row : worst;
    }
    return worst;
}

// Writes the least-squares weight of one basis function, and returns the reduction in squared
// error.
VECTORIZED static double fit_weight(const NetworkTrainer *trainer, const double *basis,
                                    const double *residuals, double *weight) {
    double sum = 0, squares = 0, product = 0;
#pragma omp simd reduction(+ : sum, squares, product)
    for (size_t i = 0; i < trainer->design.stride; i++) {
        sum += basis[i];
        squares += basis[i] * basis[i];
        product += basis[i] * residuals[i];
    }
    // The intercept absorbs the mean of the basis. The ridge of 1 penalises a fit to a single row.
    *weight = product / (squares - sum * sum / trainer->design.row_count + 1);
    return *weight * product;
}

static void add_component(NetworkTrainer *trainer, TrainingWorkspace *workspace) {
    const DesignMatrix *design = &trainer->design;
    RbfNetwork *network = &trainer->network;
    double *best = network->parameters + network_get_component_offset(design, network->order);
    double *basis = workspace->basis_values + network->order * design->stride;
    double *candidate = workspace->candidate;
    double best_gain = -1;
    for (size_t k = 0; k < CANDIDATE_CENTER_COUNT; k++) {
        size_t row = select_residual_row(trainer, workspace->residuals, (size_t)4 << k);
        cblas_dcopy(design->input_count, design->columns + row, design->stride, candidate + CENTER,
                    1);
        network_compute_distances(network, design, candidate + CENTER, workspace->distances);
        for (size_t w = 0; w < CANDIDATE_WIDTH_COUNT; w++) {
            candidate[LOG_PRECISION] = get_prior_log_precision(design) - 0.5 + 1.2 * w;
            network_compute_basis(design, candidate[LOG_PRECISION], workspace->distances, basis);
            double gain = fit_weight(trainer, basis, workspace->residuals, &candidate[WEIGHT]);
            if (gain > best_gain) {
                best_gain = gain;
                memcpy(best, candidate, network_get_component_size(design) * sizeof *best);
            }
        }
    }
    network_compute_distances(network, design, best + CENTER, basis);
    network_compute_basis(design, best[LOG_PRECISION], basis, basis);
    double shift = best[WEIGHT] * cblas_dasum(design->row_count, basis, 1) / design->row_count;
    network->parameters[design->term_count - 1] -= shift;
    network->order++;
    for (size_t i = 0; i < design->row_count; i++) {
        workspace->residuals[i] -= best[WEIGHT] * basis[i] - shift;
    }
}

// The Gauss-Newton system at the network last passed to compute_sse().
static void build_normal_equations(const NetworkTrainer *trainer, size_t first, size_t free_count,
                                   TrainingWorkspace *workspace) {
    const DesignMatrix *design = &trainer->design;
    network_compute_jacobian(&trainer->network, design, workspace->basis_values, first,
                             workspace->jacobian);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, free_count, design->row_count, 1,
                workspace->jacobian, design->stride, 0, workspace->normal_matrix, free_count);
    cblas_dgemv(CblasColMajor, CblasTrans, design->row_count, free_count, 1, workspace->jacobian,
                design->stride, workspace->residuals, 1, 0, workspace->gradient, 1);
    for (size_t p = 0; p < free_count; p++) {
        Prior prior = get_prior(design, first + p);
        double weight = trainer->variance * prior.precision;
        workspace->normal_matrix[p * free_count + p] += weight;
        workspace->gradient[p] -= weight * (trainer->network.parameters[first + p] - prior.mean);
    }
}

// Writes the parameters after one damped step to workspace->candidate, and returns their cost.
static double try_step(const NetworkTrainer *trainer, size_t first, size_t free_count,
                       TrainingWorkspace *workspace) {
    const double *parameters = trainer->network.parameters;
    memcpy(workspace->factor, workspace->normal_matrix,
           free_count * free_count * sizeof *workspace->factor);
    memcpy(workspace->candidate, parameters, first * sizeof *parameters);
    memcpy(workspace->candidate + first, workspace->gradient, free_count * sizeof *parameters);
    for (size_t p = 0; p < free_count; p++) {
        workspace->factor[p * free_count + p] += trainer->damping * trainer->design.row_count;
    }
    if (!solve_positive_definite(free_count, workspace->factor, workspace->candidate + first)) {
        return INFINITY;
    }
    cblas_daxpy(free_count, 1, parameters + first, 1, workspace->candidate + first, 1);
    RbfNetwork candidate = {trainer->network.order, workspace->candidate};
    return compute_sse(trainer, &candidate, workspace) + compute_penalty(trainer, &candidate);
}

static void run_levenberg_marquardt(NetworkTrainer *trainer, size_t max_iterations,
                                    TrainingWorkspace *workspace) {
    RbfNetwork *network = &trainer->network;
    size_t first = get_first_free_index(&trainer->design);
    size_t free_count = network_get_component_offset(&trainer->design, network->order) - first;
    double cost = compute_sse(trainer, network, workspace) + compute_penalty(trainer, network);
    for (size_t iteration = 0; iteration < max_iterations; iteration++) {
        build_normal_equations(trainer, first, free_count, workspace);
        double new_cost = try_step(trainer, first, free_count, workspace);
        for (size_t retry = 0; !(new_cost < cost); retry++) {
            if (retry == 5) {
                return;
            }
            trainer->damping = fmin(trainer->damping * 6, 10);
            new_cost = try_step(trainer, first, free_count, workspace);
        }
        memcpy(network->parameters + first, workspace->candidate + first,
               free_count * sizeof *workspace->candidate);
        trainer->damping = fmax(trainer->damping / 4, 1e-12);
        if (iteration > 1 && cost - new_cost < RELATIVE_TOLERANCE * cost) {
            return;
        }
        cost = new_cost;
    }
}

void trainer_grow_network(NetworkTrainer *trainer, size_t order, size_t max_iterations,
                          TrainingWorkspace *workspace) {
    compute_sse(trainer, &trainer->network, workspace);
    while (trainer->network.order < order) {
        add_component(trainer, workspace);
    }
    run_levenberg_marquardt(trainer, max_iterations, workspace);
    estimate_variance(trainer, workspace);
}
