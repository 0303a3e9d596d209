// The model of one output. Every search and every analysis fits its surrogates through this.
//
// Observations are scaled to targets in [-1, 0]. The surrogate may transform these again, and
// predicts the result, which is called the latent value.
#pragma once

#include "model/scaling.h"
#include "surrogate/surrogate.h"

// The most rows in one call of output_model_predict_latent().
constexpr size_t MAX_BATCH_ROWS = 64;

typedef enum { POSTERIOR_MEAN, POSTERIOR_SD, POSTERIOR_GRADIENT } PosteriorDetail;

typedef struct {
    double mean[MAX_BATCH_ROWS], sd[MAX_BATCH_ROWS];
    double *mean_gradient, *sd_gradient; // of the first row, over the numeric features
} Posterior;

typedef struct {
    Surrogate surrogate;
    Scaling scaling;
    double regret_offset; // unless 0, the model is of log1p(-target / regret_offset), rescaled
    Posterior posterior;  // of the last prediction
} OutputModel;

// Fits `type` to `options.data`, whose targets `model->scaling` describes. `options.noise_sd` is in
// the units of the targets. With `options.state`, hyperparameters are optimised only once the data
// has grown enough.
[[nodiscard]] gasurr_status output_model_fit(OutputModel *model, const SurrogateType *type,
                                             FitOptions options, gasurr_error *error);

// In place of a fit: adopts `fitted`, a model of `type` in the surrogate's arena, which predicts
// latent values divided by `scale`.
[[nodiscard]] gasurr_status output_model_wrap(OutputModel *model, const SurrogateType *type,
                                              void *fitted, const FeatureEncoding *encoding,
                                              double scale, gasurr_error *error);

// Each `detail` includes those before it. POSTERIOR_GRADIENT takes one row.
const Posterior *output_model_predict_latent(OutputModel *model, size_t count, const double *rows,
                                             PosteriorDetail detail);

// The posterior mean of the latent value at one row.
static inline double output_model_predict_mean(OutputModel *model, const double *row) {
    return output_model_predict_latent(model, 1, row, POSTERIOR_MEAN)->mean[0];
}

// The chain rule: adds the gradient of a function of the last prediction, given its partial
// derivatives.
void output_model_add_gradient(const OutputModel *model, double d_mean, double d_sd,
                               double *gradient);

// A latent value in the output's own units.
double output_model_invert_latent(const OutputModel *model, double latent);

// Predicts in the output's own units: the true value's `mean` and `sd`, which may be nullptr, and
// the sd of the noise.
void output_model_predict(OutputModel *model, size_t count, const double *rows, double *mean,
                          double *sd, double *noise_sd);
