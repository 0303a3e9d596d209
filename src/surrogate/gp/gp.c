#include "surrogate/gp/gp.h"

#include "numeric/local_optimizer.h"
#include "surrogate/folds.h"
#include "surrogate/gp/drift.h"

#include <math.h>
#include <string.h>

// The cost is cubic in the row count, so hyperparameter optimisation and the posterior use a random
// subset of at most this size (the subset-of-data approximation).
constexpr size_t MAX_FAST_FIT_ROWS = 512;
constexpr size_t MAX_FULL_FIT_ROWS = 1024;
constexpr size_t MAX_POSTERIOR_ROWS = 3000;

// For observations added after the fit.
constexpr size_t EXTRA_ROW_CAPACITY = 8;

// The bound on each hyperparameter, in units of its prior scale.
constexpr double MAX_PRIOR_Z = 8;

// Likelihood evaluations for a warm start, and for a cold start in a fast or a full fit.
constexpr size_t WARM_START_EVALUATIONS = 6;
constexpr size_t FAST_FIT_EVALUATIONS = 20;
constexpr size_t FULL_FIT_EVALUATIONS = 60;
constexpr double TOLERANCE = 0.01;

// For a cold start: the gradient with respect to the log noise vanishes near zero noise.
constexpr double INITIAL_NOISE_VARIANCE = 0.03;

// A warm start may stay in a local optimum, so a cold start is also run whenever the row count has
// grown by this factor.
constexpr double COLD_START_GROWTH = 1.4;

// Drift is suspected from this row count, and this MSSE in blocked cross-validation.
constexpr size_t MIN_DRIFT_CHECK_ROWS = 100;
constexpr double DRIFT_MSSE_THRESHOLD = 1.5;

// A better calibrated additive model is accepted up to this multiple of the general model's MSE.
constexpr double MAX_MSE_RATIO = 1.25;

typedef struct {
    double cold_start_row_count; // at the last cold start; 0 before the first fit
    double theta[];
} WarmStart;

double gp_evaluate_log_posterior(void *user, const double *z, double *gradient) {
    GpPosterior *posterior = user;
    GpHyperparameters *theta = posterior->theta;
    for (size_t i = 0; i < theta->count; i++) {
        theta->values[i] = z[i] * theta->prior_scale[i];
    }
    if (!gp_posterior_factorize(posterior)) {
        return -INFINITY;
    }
    double log_posterior = gp_compute_log_likelihood(posterior);
    gp_compute_likelihood_gradient(posterior, gradient);
    log_posterior += gp_compute_log_prior(theta, gradient);
    // L-BFGS's first step is the unscaled gradient; dividing by the row count keeps it short.
    for (size_t i = 0; i < theta->count; i++) {
        gradient[i] *= theta->prior_scale[i] / (double)posterior->row_count;
    }
    return log_posterior / (double)posterior->row_count;
}

// MAP estimation from the current values. `log_posterior` may be nullptr.
static gasurr_status maximize_posterior(GpHyperparameters *theta, Dataset data,
                                        size_t max_evaluations, double *log_posterior,
                                        gasurr_error *error) {
    SCRATCH(scratch);
    GpPosterior posterior;
    TRY(gp_posterior_init(&posterior, theta, &data, 0, &scratch, error));
    double *z = NEW(&scratch, double, theta->count);
    double *low = NEW(&scratch, double, theta->count);
    double *high = NEW(&scratch, double, theta->count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < theta->count; i++) {
        z[i] = theta->values[i] / theta->prior_scale[i];
        low[i] = -MAX_PRIOR_Z;
        high[i] = MAX_PRIOR_Z;
    }
    LocalProblem problem = {
        .dimension = theta->count,
        .low = low,
        .high = high,
        .objective = gp_evaluate_log_posterior,
        .user = &posterior,
        .max_evaluations = max_evaluations,
        .tolerance = TOLERANCE / (double)data.row_count,
    };
    TRY(local_optimizer_maximize(&problem, z, error));
    for (size_t i = 0; i < theta->count; i++) {
        theta->values[i] = z[i] * theta->prior_scale[i];
    }
    if (log_posterior) {
        *log_posterior =
            gp_posterior_factorize(&posterior)
                ? gp_compute_log_likelihood(&posterior) + gp_compute_log_prior(theta, nullptr)
                : -INFINITY;
    }
    return GASURR_OK;
}

static size_t get_max_tuning_rows(const FitOptions *options) {
    size_t count = options->fast_fit ? MAX_FAST_FIT_ROWS : MAX_FULL_FIT_ROWS;
    return options->max_tuning_rows ? options->max_tuning_rows : count;
}

static gasurr_status optimize_hyperparameters(GpHyperparameters *theta, Dataset data,
                                              const FitOptions *options, WarmStart *state,
                                              gasurr_error *error) {
    size_t byte_count = theta->count * sizeof(double);
    bool cold_start = state->cold_start_row_count == 0 ||
                      (double)data.row_count >= COLD_START_GROWTH * state->cold_start_row_count + 4;
    double warm_value = -INFINITY;
    Dataset subset = data;
    subset.row_count = min_size(data.row_count, get_max_tuning_rows(options));
    if (state->cold_start_row_count > 0) {
        memcpy(theta->values, state->theta, byte_count);
        TRY(maximize_posterior(theta, subset, WARM_START_EVALUATIONS,
                               cold_start ? &warm_value : nullptr, error));
        memcpy(state->theta, theta->values, byte_count);
    }
    if (cold_start) {
        double cold_value;
        memset(theta->values, 0, byte_count);
        double median = theta->prior_median[TERM_NOISE];
        theta->view.log_weights[TERM_NOISE] = median > 0 ? log(INITIAL_NOISE_VARIANCE / median) : 0;
        TRY(maximize_posterior(theta, subset,
                               options->fast_fit ? FAST_FIT_EVALUATIONS : FULL_FIT_EVALUATIONS,
                               &cold_value, error));
        state->cold_start_row_count = (double)data.row_count;
        if (cold_value > warm_value) {
            memcpy(state->theta, theta->values, byte_count);
        }
    }
    memcpy(theta->values, state->theta, byte_count);
    return GASURR_OK;
}

// Switches to a purely additive kernel, which cannot overfit drift, if drift is detected and that
// kernel cross-validates better. `data` is the subsample of `options->data`.
static gasurr_status select_kernel_under_drift(GpHyperparameters *theta, const FitOptions *options,
                                               Dataset data, Arena *arena, gasurr_error *error) {
    if (options->noise != GASURR_NOISE_AUTO || theta->kind != KERNEL_GENERAL ||
        data.row_count < MIN_DRIFT_CHECK_ROWS) {
        return GASURR_OK;
    }
    BlockedErrors general_errors, additive_errors;
    TRY(gp_cross_validate_blocked(theta, &options->data, &general_errors, error));
    if (general_errors.msse < DRIFT_MSSE_THRESHOLD) {
        return GASURR_OK;
    }
    FitOptions additive_options = *options;
    additive_options.surrogate_options =
        &(Options){1, &(gasurr_option){"kernel", "additive"}, options->surrogate_options};
    GpHyperparameters additive;
    TRY(gp_init_hyperparameters(&additive, &additive_options, arena, error));
    additive.prior_median[TERM_MATERN] = 0;
    data.row_count = min_size(data.row_count, MAX_FAST_FIT_ROWS);
    TRY(maximize_posterior(&additive, data, FULL_FIT_EVALUATIONS, nullptr, error));
    TRY(gp_cross_validate_blocked(&additive, &options->data, &additive_errors, error));
    if (additive_errors.msse < general_errors.msse &&
        additive_errors.mse < MAX_MSE_RATIO * general_errors.mse) {
        *theta = additive;
    }
    return GASURR_OK;
}

// Shuffles and truncates a large dataset, so that every prefix is a random sample.
static gasurr_status subsample_rows(const FitOptions *options, Dataset *data, Arena *arena,
                                    gasurr_error *error) {
    *data = options->data;
    if (data->row_count <= min_size(MAX_FAST_FIT_ROWS, get_max_tuning_rows(options))) {
        return GASURR_OK;
    }
    size_t *order = NEW(arena, size_t, data->row_count);
    TRY(arena_check(arena, error));
    Random random = random_create_stream(options->seed, 0);
    random_permutation(&random, data->row_count, order);
    return dataset_select_rows(options->encoding, data,
                               min_size(data->row_count, MAX_POSTERIOR_ROWS), order, data, arena,
                               error);
}

gasurr_status gp_build_posterior(GpPosterior *posterior, GpHyperparameters *theta,
                                 const Dataset *data, size_t extra_capacity, Arena *arena,
                                 gasurr_error *error) {
    TRY(gp_posterior_init(posterior, theta, data, extra_capacity, arena, error));
    while (!gp_posterior_factorize(posterior)) {
        theta->nugget *= 100;
        if (theta->nugget > 1e12) {
            return error_failed(error, "the GP covariance matrix of %zu rows is singular",
                                data->row_count);
        }
    }
    return GASURR_OK;
}

static gasurr_status fit_gp(const FitOptions *options, Arena *arena, void **model,
                            gasurr_error *error) {
    SCRATCH(scratch);
    GpHyperparameters *theta = NEW(arena, GpHyperparameters, 1);
    *model = NEW(arena, GpPosterior, 1);
    TRY(arena_check(arena, error));
    TRY(gp_init_hyperparameters(theta, options, arena, error));
    Dataset data;
    TRY(subsample_rows(options, &data, &scratch, error));
    WarmStart *state = STATE_GET(options->state, WarmStart, theta->count);
    if (!state) {
        return error_no_memory(error);
    }
    if (options->freeze_hyperparameters && state->cold_start_row_count > 0) {
        memcpy(theta->values, state->theta, theta->count * sizeof(double));
    } else {
        TRY(optimize_hyperparameters(theta, data, options, state, error));
        TRY(options->fast_fit || options->max_tuning_rows
                ? GASURR_OK
                : select_kernel_under_drift(theta, options, data, arena, error));
    }
    return gp_build_posterior(*model, theta, &data, EXTRA_ROW_CAPACITY, arena, error);
}

static gasurr_status condition_on_observation(void *model, Arena *arena, const double *row,
                                              double y, gasurr_error *error) {
    GpPosterior *posterior = model;
    if (posterior->row_count == posterior->points.stride) {
        Dataset data = {posterior->row_count, posterior->rows, posterior->y,
                        posterior->noise_variances};
        TRY(gp_build_posterior(posterior, posterior->theta, &data,
                               data.row_count / 4 + EXTRA_ROW_CAPACITY, arena, error));
    }
    gp_posterior_add_row(posterior, row, y);
    return GASURR_OK;
}

static double get_noise_sd(const void *model, const double *row) {
    return sqrt(gp_get_noise_variance(model, row));
}

const SurrogateType GP_TYPE = {
    .name = "gp",
    .fit = fit_gp,
    .predict = gp_predict,
    .get_noise_sd = get_noise_sd,
    .options = GP_OPTIONS,
    .predict_with_gradient = gp_predict_with_gradient,
    .condition_on_observation = condition_on_observation,
    .predict_covariance = gp_predict_covariance,
    .leave_one_out = gp_predict_leave_one_out,
};
