#include "model/output_model.h"

#include <math.h>

// Hyperparameters are optimised, and models selected, once the data has grown by this fraction.
constexpr double REFIT_GROWTH_FRACTION = 1.0 / 70;

typedef struct {
    double row_count;             // at the last fit
    double new_observation_count; // a lower bound, since the last optimisation
} RefitState;

static bool should_skip_refit(RefitState *state, size_t row_count) {
    state->new_observation_count += fmax(1, (double)row_count - state->row_count);
    state->row_count = (double)row_count;
    bool skip = state->new_observation_count < REFIT_GROWTH_FRACTION * (double)row_count;
    state->new_observation_count = skip ? state->new_observation_count : 0;
    return skip;
}

static gasurr_status allocate_gradients(OutputModel *model, const FeatureEncoding *encoding,
                                        gasurr_error *error) {
    Arena *arena = &model->surrogate.arena;
    model->posterior.mean_gradient = NEW(arena, double, encoding->numeric_feature_count);
    model->posterior.sd_gradient = NEW(arena, double, encoding->numeric_feature_count);
    return arena_check(arena, error);
}

gasurr_status output_model_fit(OutputModel *model, const SurrogateType *type, FitOptions options,
                               gasurr_error *error) {
    if (options.state.store && !options.freeze_hyperparameters) {
        RefitState *state = STATE_GET(state_get_child(options.state, "refit", 0), RefitState, 0);
        if (!state) {
            return error_no_memory(error);
        }
        options.freeze_hyperparameters = should_skip_refit(state, options.data.row_count);
    }
    model->surrogate.type = type;
    TRY(surrogate_fit(&model->surrogate, &options, error));
    return allocate_gradients(model, options.encoding, error);
}

gasurr_status output_model_wrap(OutputModel *model, const SurrogateType *type, void *fitted,
                                const FeatureEncoding *encoding, double scale,
                                gasurr_error *error) {
    model->surrogate.type = type;
    model->surrogate.model = fitted;
    model->surrogate.encoding = encoding;
    model->surrogate.scale = scale;
    return allocate_gradients(model, encoding, error);
}

const Posterior *output_model_predict_latent(OutputModel *model, size_t count, const double *rows,
                                             PosteriorDetail detail) {
    Posterior *posterior = &model->posterior;
    if (detail == POSTERIOR_GRADIENT) {
        Prediction prediction = {.mean_gradient = posterior->mean_gradient,
                                 .sd_gradient = posterior->sd_gradient};
        surrogate_predict_with_gradient(&model->surrogate, rows, &prediction);
        posterior->mean[0] = prediction.mean;
        posterior->sd[0] = prediction.sd;
    } else {
        surrogate_predict(&model->surrogate, count, rows, posterior->mean,
                          detail == POSTERIOR_SD ? posterior->sd : nullptr);
    }
    return posterior;
}

double output_model_invert_latent(const OutputModel *model, double latent) {
    double target = output_transform_invert(model->surrogate.transform, latent);
    double offset = model->regret_offset;
    target = offset > 0 ? -offset * expm1(-target * log1p(1 / offset)) : target;
    return model->scaling.origin + model->scaling.unit * target;
}

void output_model_add_gradient(const OutputModel *model, double d_mean, double d_sd,
                               double *gradient) {
    for (size_t c = 0; c < model->surrogate.encoding->numeric_feature_count; c++) {
        gradient[c] +=
            d_mean * model->posterior.mean_gradient[c] + d_sd * model->posterior.sd_gradient[c];
    }
}

// Half the width of the interval of one latent sd about a latent mean.
static double invert_sd(const OutputModel *model, double mean, double sd) {
    OutputTransform transform = model->surrogate.transform;
    double half_width = (output_transform_invert(transform, mean + sd) -
                         output_transform_invert(transform, mean - sd)) /
                        2;
    return fabs(model->scaling.unit) * (transform.kind == TRANSFORM_NONE ? sd : half_width);
}

// Under a transform, `mean` is the median.
void output_model_predict(OutputModel *model, size_t count, const double *rows, double *mean,
                          double *sd, double *noise_sd) {
    Surrogate *surrogate = &model->surrogate;
    surrogate_predict(surrogate, count, rows, mean, sd);
    for (size_t i = 0; i < count; i++) {
        if (sd) {
            sd[i] = invert_sd(model, mean[i], sd[i]);
        }
        const double *row = &rows[i * surrogate->encoding->feature_count];
        noise_sd[i] = invert_sd(model, mean[i], surrogate_get_local_noise_sd(surrogate, row));
        mean[i] = output_model_invert_latent(model, mean[i]);
    }
}
