#include "model/region_model.h"

#include "model/metric_update.h"
#include "numeric/vector.h"

#include <cblas.h>
#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <lapacke.h>
#include <string.h>

// The neighbours are one for each coefficient of a quadratic, and a few more for each variable.
constexpr size_t EXTRA_NEIGHBORS_PER_VARIABLE = 3;
constexpr size_t MAX_NEIGHBOR_COUNT = 250;

constexpr size_t MAX_UPDATE_COUNT = 4;

constexpr double MAX_CONDITION_NUMBER = 1e7;

// The neighbours' median distance stays in this range, in length scales.
constexpr double MIN_MEDIAN_DISTANCE = 0.05;
constexpr double MAX_MEDIAN_DISTANCE = 5;

constexpr double MIN_RELATIVE_SPREAD = 1e-13;

// A penalty's regret is this many times the magnitude of the first few results.
constexpr double MIN_PENALTY_RATIO = 1e6;
constexpr size_t REFERENCE_RESULT_COUNT = 9;

// The Box-Cox transforms of the regret, which is offset by this fraction of its median. Changing
// between them disturbs the metric, so any but the first must gain this log likelihood for each
// point.
static const double EXPONENTS[] = {1, 2, 0.5, 0.05};
constexpr double REGRET_OFFSET = 0.3;
constexpr double TRANSFORM_PENALTY = 0.25;

typedef struct {
    double variable_hash;
    double theta[];
} MetricState;

double region_compute_penalty_threshold(const SearchContext *search) {
    const History *history = search->history;
    double best = trial_get_fitness(search->best), magnitudes[REFERENCE_RESULT_COUNT];
    size_t count = 0;
    for (size_t id = 0; id < history->trial_count && count < REFERENCE_RESULT_COUNT; id++) {
        if (history->trials[id]->public_view.state == GASURR_TRIAL_DONE) {
            magnitudes[count++] = fmax(fabs(trial_get_fitness(history->trials[id])), fabs(best));
        }
    }
    gsl_sort(magnitudes, 1, count);
    double median = magnitudes[(count - 1) / 2];
    return median > 0 ? best - MIN_PENALTY_RATIO * median : -INFINITY;
}

gasurr_status region_model_init(RegionModel *model, const Space *space, const Trial *center,
                                size_t first_id, State state, gasurr_error *error) {
    *model = (RegionModel){space, center, .first_id = first_id};
    const double *x = center->public_view.x;
    uint64_t hash = mix_bits(first_id);
    for (size_t v = 0; v < space->variable_count && model->dimension < MAX_REGION_DIMENSION; v++) {
        Interval bounds = space_get_free_bounds(space, v, x);
        if (bounds.low < bounds.high) {
            model->center_units[model->dimension] = variable_to_unit(&space->variables[v], x[v]);
            model->variables[model->dimension++] = v;
            hash = mix_bits(hash + v + 1);
        }
    }
    MetricState *metric =
        STATE_GET(state, MetricState, LOCAL_WEIGHT_COUNT + model->dimension * model->dimension);
    if (!metric) {
        return error_no_memory(error);
    }
    model->theta = (LocalHyperparameters *)metric->theta;
    model->has_new_metric = metric->variable_hash != (double)(hash >> 12);
    if (model->has_new_metric) {
        metric_reset(model->theta, model->dimension);
    }
    metric->variable_hash = (double)(hash >> 12);
    return GASURR_OK;
}

bool region_model_contains_point(const RegionModel *model, const double *x) {
    const double *center = model->center->public_view.x;
    for (size_t v = 0, i = 0; v < model->space->variable_count; v++) {
        bool is_free = i < model->dimension && model->variables[i] == v;
        i += is_free;
        if (isnan(x[v]) != isnan(center[v]) || (!is_free && fabs(x[v] - center[v]) > 0)) {
            return false;
        }
    }
    return true;
}

bool region_model_is_failure(const RegionModel *model, const Trial *trial) {
    return trial->public_view.state == GASURR_TRIAL_DONE
               ? trial_get_fitness(trial) < model->min_fitness
               : trial->public_view.state == GASURR_TRIAL_FAILED && !trial->is_partial;
}

static void compute_offset(const RegionModel *model, const double *x, double *offset) {
    for (size_t i = 0; i < model->dimension; i++) {
        size_t v = model->variables[i];
        offset[i] = variable_to_unit(&model->space->variables[v], x[v]) - model->center_units[i];
    }
}

void region_model_compute_coordinates(const RegionModel *model, const double *x, double *u) {
    double offset[MAX_REGION_DIMENSION];
    compute_offset(model, x, offset);
    cblas_dgemv(CblasRowMajor, CblasTrans, model->dimension, model->dimension, 1,
                model->theta->metric, model->dimension, offset, 1, 0, u, 1);
}

static size_t get_neighbor_count(size_t dimension) {
    size_t extra_count = EXTRA_NEIGHBORS_PER_VARIABLE * dimension;
    return min_size((dimension + 1) * (dimension + 2) / 2 + extra_count,
                    max_size(MAX_NEIGHBOR_COUNT, extra_count));
}

static gasurr_status select_neighbors(RegionModel *model, const SearchContext *search, Arena *arena,
                                      gasurr_error *error) {
    size_t dimension = model->dimension, count = 0;
    Trials done = search_omit_outliers(
        search, history_select_trials(search->history, GASURR_TRIAL_DONE, search->arena));
    double *distances = NEW(arena, double, done.count), u[MAX_REGION_DIMENSION];
    TRY(arena_check(search->arena, error));
    TRY(arena_check(arena, error));
    for (size_t i = 0; i < done.count; i++) {
        if (done.items[i]->public_view.id >= model->first_id &&
            !region_model_is_failure(model, done.items[i]) &&
            region_model_contains_point(model, done.items[i]->public_view.x)) {
            region_model_compute_coordinates(model, done.items[i]->public_view.x, u);
            distances[count] = vector_dot(dimension, u, u);
            done.items[count++] = done.items[i];
        }
    }
    Trials *trials = &model->trials;
    trials->count = min_size(count, get_neighbor_count(dimension));
    trials->items = NEW(arena, const Trial *, trials->count);
    size_t *order = NEW(arena, size_t, count);
    double *offsets = NEW(arena, double, (trials->count * dimension));
    TRY(arena_check(arena, error));
    gsl_sort_index(order, distances, 1, count);
    for (size_t i = 0; i < trials->count; i++) {
        trials->items[i] = done.items[order[i]];
        compute_offset(model, trials->items[i]->public_view.x, &offsets[i * dimension]);
    }
    return local_gp_init(&model->gp, trials->count, dimension, offsets, model->theta, arena, error);
}

// A Box-Cox transform of each regret plus `offset`. Returns the logarithm of its Jacobian.
static double transform_regrets(size_t count, const double *regrets, double offset, double exponent,
                                double center_regret, double *y) {
    double log_jacobian = 0, center = pow(1 + center_regret / offset, exponent);
    for (size_t i = 0; i < count; i++) {
        double log_value = log1p(regrets[i] / offset);
        y[i] = (center - exp(exponent * log_value)) / exponent;
        log_jacobian += (exponent - 1) * log_value;
    }
    return log_jacobian;
}

// It is limited so that neither it nor the sum of two overflows.
static double compute_regret(double best, const Trial *trial) {
    return fmin(best - trial_get_fitness(trial), DBL_MAX / 2);
}

// Writes the targets under the most likely transform, unless the results are flat.
static void compute_targets(RegionModel *model, double *regrets, double *y) {
    size_t count = model->trials.count;
    for (size_t i = 0; i < count; i++) {
        y[i] = trial_get_fitness(model->trials.items[i]);
    }
    double best = gsl_stats_max(y, 1, count), center_regret = compute_regret(best, model->center);
    for (size_t i = 0; i < count; i++) {
        y[i] = regrets[i] = compute_regret(best, model->trials.items[i]);
    }
    double max_regret = gsl_stats_max(regrets, 1, count), median = gsl_stats_median(y, 1, count);
    model->is_flat = max_regret <= MIN_RELATIVE_SPREAD * fabs(best);
    if (model->is_flat) {
        return;
    }
    double offset = REGRET_OFFSET * fmax(median, 1e-12 * max_regret), max_score = -INFINITY,
           exponent = 1;
    for (size_t k = 0; k < COUNT_OF(EXPONENTS); k++) {
        double score = transform_regrets(count, regrets, offset, EXPONENTS[k], center_regret, y);
        score += local_gp_fit_output(&model->gp, y, &model->objective) -
                 (k > 0) * TRANSFORM_PENALTY * count;
        exponent = score > max_score ? EXPONENTS[k] : exponent;
        max_score = fmax(score, max_score);
    }
    transform_regrets(count, regrets, offset, exponent, center_regret, y);
    model->median_regret = median;
    model->unit = offset * pow(1 + center_regret / offset, 1 - exponent);
}

// Sets `axes`. False if the metric is nearly singular.
static bool invert_metric(RegionModel *model, double *scratch) {
    size_t dimension = model->dimension, size = dimension * dimension;
    lapack_int pivots[MAX_REGION_DIMENSION];
    memcpy(model->axes, model->theta->metric, size * sizeof *model->axes);
    return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, dimension, dimension, model->axes, dimension,
                               pivots) == 0 &&
           LAPACKE_dgetri_work(LAPACK_COL_MAJOR, dimension, model->axes, dimension, pivots, scratch,
                               dimension) == 0 &&
           cblas_dnrm2(size, model->axes, 1) * cblas_dnrm2(size, model->theta->metric, 1) <
               MAX_CONDITION_NUMBER;
}

// Also rescales the metric, to keep the median distance in its range.
static void compute_median_distance(RegionModel *model, double *distances) {
    size_t dimension = model->dimension;
    for (size_t i = 0; i < model->trials.count; i++) {
        double u[MAX_REGION_DIMENSION];
        region_model_compute_coordinates(model, model->trials.items[i]->public_view.x, u);
        distances[i] = sqrt(vector_dot(dimension, u, u));
    }
    double median = gsl_stats_median(distances, 1, model->trials.count);
    model->median_distance = clamp(median, MIN_MEDIAN_DISTANCE, MAX_MEDIAN_DISTANCE);
    double factor = median > 0 ? model->median_distance / median : 1;
    cblas_dscal(dimension * dimension, factor, model->theta->metric, 1);
    cblas_dscal(dimension * dimension, 1 / factor, model->axes, 1);
}

static gasurr_status fit_constraints(RegionModel *model, const Outputs *outputs, double *y,
                                     Arena *arena, gasurr_error *error) {
    model->constraints = NEW(arena, RegionConstraint, 2 * outputs->count);
    for (size_t k = 0; model->constraints && k < 2 * outputs->count; k++) {
        const gasurr_output *output = &outputs->items[k / 2];
        if (!(k % 2 ? output->has_min : output->has_max)) {
            continue;
        }
        double center = model->center->outputs[k / 2], sign = k % 2 ? -1 : 1, unit = 1e-300;
        for (size_t i = 0; i < model->trials.count; i++) {
            y[i] = sign * (model->trials.items[i]->outputs[k / 2] - center);
            unit = fmax(unit, fabs(y[i]));
        }
        cblas_dscal(model->trials.count, 1 / unit, y, 1);
        RegionConstraint *constraint = &model->constraints[model->constraint_count++];
        constraint->bound = fmin(sign * ((k % 2 ? output->min : output->max) - center) / unit, 1e6);
        constraint->output.coefficients = NEW(arena, double, model->trials.count);
        TRY(arena_check(arena, error));
        local_gp_fit_output(&model->gp, y, &constraint->output);
    }
    return arena_check(arena, error);
}

static gasurr_status update_metric(RegionModel *model, const double *y, size_t new_result_count,
                                   gasurr_error *error) {
    size_t count = model->has_new_metric ? MAX_UPDATE_COUNT
                                         : min_size(1 + new_result_count / 3, MAX_UPDATE_COUNT);
    for (size_t i = 0; i < count && (i == 0 || local_gp_factorize(&model->gp)); i++) {
        local_gp_fit_output(&model->gp, y, &model->objective);
        TRY(metric_follow_hessian(&model->gp, &model->objective, error));
        TRY(metric_follow_likelihood(&model->gp, y, error));
    }
    return GASURR_OK;
}

gasurr_status region_model_fit(RegionModel *model, const SearchContext *search,
                               size_t new_result_count, Arena *arena, gasurr_error *error) {
    model->min_fitness =
        fmin(region_compute_penalty_threshold(search), trial_get_fitness(model->center));
    TRY(select_neighbors(model, search, arena, error));
    size_t count = model->trials.count, dimension = model->dimension, size = dimension * dimension;
    double *y = NEW(arena, double, count), *scratch = NEW(arena, double, count + dimension);
    double *previous_metric = COPY(arena, model->theta->metric, size);
    model->axes = NEW(arena, double, size);
    model->objective.coefficients = NEW(arena, double, count);
    TRY(arena_check(arena, error));
    if (count >= dimension + 2 && local_gp_factorize(&model->gp)) {
        compute_targets(model, scratch, y);
        model->is_informative = !model->is_flat;
    }
    TRY(model->is_informative ? update_metric(model, y, new_result_count, error) : GASURR_OK);
    if (!invert_metric(model, scratch)) {
        memcpy(model->theta->metric, previous_metric, size * sizeof *previous_metric);
        invert_metric(model, scratch);
    }
    if (!model->is_informative) {
        return GASURR_OK;
    }
    compute_median_distance(model, scratch);
    model->is_informative = local_gp_factorize(&model->gp);
    local_gp_fit_output(&model->gp, y, &model->objective);
    return fit_constraints(model, search->history->outputs, y, arena, error);
}

// An observation that equals the mean has a coefficient of 0, and changes no other.
static void extend_coefficients(LocalOutput *output, size_t count, Arena *arena) {
    double *coefficients = NEW(arena, double, count + 1);
    output->coefficients =
        coefficients ? memcpy(coefficients, output->coefficients, count * sizeof *coefficients)
                     : nullptr;
}

gasurr_status region_model_add_pending(RegionModel *model, const double *x, Arena *arena,
                                       gasurr_error *error) {
    size_t count = model->gp.count, dimension = model->dimension;
    double *offsets = NEW(arena, double, ((count + 1) * dimension));
    TRY(arena_check(arena, error));
    memcpy(offsets, model->gp.offsets, count * dimension * sizeof *offsets);
    compute_offset(model, x, &offsets[count * dimension]);
    LocalGp extended;
    TRY(local_gp_init(&extended, count + 1, dimension, offsets, model->theta, arena, error));
    if (local_gp_try_factorization(&extended)) {
        model->gp = extended;
        extend_coefficients(&model->objective, count, arena);
        for (size_t k = 0; k < model->constraint_count; k++) {
            extend_coefficients(&model->constraints[k].output, count, arena);
        }
    }
    return arena_check(arena, error);
}
