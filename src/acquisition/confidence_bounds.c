#include "acquisition/confidence_bounds.h"

// In posterior standard deviations.
constexpr double UCB_BETA = 1;
constexpr double CONSTRAINT_MARGIN = 0.3;

// Of the last prediction: sign * mean + beta * sd, in units of the model's scale.
static double compute_bound(const OutputModel *model, double sign, double beta, double *gradient) {
    const Posterior *posterior = &model->posterior;
    double scale = model->surrogate.scale;
    for (size_t c = 0; c < model->surrogate.encoding->numeric_feature_count; c++) {
        gradient[c] +=
            (sign * posterior->mean_gradient[c] + beta * posterior->sd_gradient[c]) / scale;
    }
    return (sign * posterior->mean[0] + beta * posterior->sd[0]) / scale;
}

static void evaluate_ucb(const AcquisitionFunction *self, size_t, const double *row, double *value,
                         double *gradient) {
    OutputModel *model = &self->spec->models->objectives[0].output;
    output_model_predict_latent(model, 1, row, POSTERIOR_GRADIENT);
    *value = compute_bound(model, 1, UCB_BETA, gradient);
}

// Of the nearer bound.
static void evaluate_violation(const AcquisitionFunction *self, size_t, const double *row,
                               double *value, double *gradient) {
    ConstraintModel *model = self->data;
    double mean = output_model_predict_latent(&model->output, 1, row, POSTERIOR_GRADIENT)->mean[0];
    bool is_upper = model->max - mean < mean - model->min;
    *value = compute_bound(&model->output, is_upper ? 1 : -1, CONSTRAINT_MARGIN, gradient) -
             (is_upper ? model->max : -model->min) / model->output.surrogate.scale;
}

gasurr_status confidence_bounds_build(const AcquisitionSpec *spec, ConstrainedFunction *function,
                                      gasurr_error *error) {
    size_t count = spec->models->constraint_count;
    AcquisitionFunction *functions = NEW(spec->search->arena, AcquisitionFunction, count + 1);
    TRY(arena_check(spec->search->arena, error));
    for (size_t k = 0; k < count; k++) {
        functions[k] =
            (AcquisitionFunction){evaluate_violation, .data = &spec->models->constraints[k]};
    }
    functions[count] = (AcquisitionFunction){
        spec->incumbent->has_front ? acquisition_evaluate_improvement : evaluate_ucb, .spec = spec};
    *function = (ConstrainedFunction){&functions[count], count, functions};
    return GASURR_OK;
}
