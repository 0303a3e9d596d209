// Constrained expected improvement (Schonlau et al. 1998): weights an acquisition by the
// probability of feasibility.
#include "acquisition/feasibility.h"

#include <math.h>
#include <string.h>

// Learnt noise below this fraction of the targets' sd is taken for the model's misfit.
constexpr double MIN_RELATIVE_NOISE = 0.03;

// Under noise, a point must lie this many posterior sds inside a bound, as the recommended one
// must.
constexpr double NOISE_MARGIN = 1;

static bool is_noisy(const ConstraintModel *model) {
    const Surrogate *surrogate = &model->output.surrogate;
    return !model->is_classifier &&
           surrogate_get_noise_sd(surrogate) > MIN_RELATIVE_NOISE * surrogate->scale;
}

static AcquisitionValue compute_constraint_log_probability(const ConstraintModel *model,
                                                           double mean, double sd, double margin) {
    double total_sd = fmax(sd, 1e-12 * model->output.surrogate.scale);
    AcquisitionValue above = {}, below = {};
    if (isfinite(model->min)) {
        above = log_normal_sf(mean - margin * sd, total_sd, model->min);
    }
    if (isfinite(model->max)) {
        below = log_normal_sf(-mean - margin * sd, total_sd, -model->max);
    }
    return (AcquisitionValue){above.value + below.value, above.d_mean - below.d_mean,
                              (above.d_sd + below.d_sd) * sd / total_sd -
                                  margin * (above.d_mean + below.d_mean)};
}

void feasibility_add_log_probability(ConstraintModel *model, size_t count, const double *rows,
                                     double *values, double *gradient) {
    const Posterior *posterior = output_model_predict_latent(
        &model->output, count, rows, gradient ? POSTERIOR_GRADIENT : POSTERIOR_SD);
    double margin = is_noisy(model) ? NOISE_MARGIN : 0;
    for (size_t i = 0; i < count; i++) {
        AcquisitionValue term =
            compute_constraint_log_probability(model, posterior->mean[i], posterior->sd[i], margin);
        values[i] += term.value;
        if (gradient) {
            output_model_add_gradient(&model->output, term.d_mean, term.d_sd, gradient);
        }
    }
}

void feasibility_compute_log_probability(ModelSet *models, size_t count, const double *rows,
                                         double *values, double *gradient) {
    memset(values, 0, count * sizeof *values);
    for (size_t k = 0; k < models->constraint_count; k++) {
        feasibility_add_log_probability(&models->constraints[k], count, rows, values, gradient);
    }
}

bool feasibility_is_reliable(ModelSet *models, const Trial *trial, double min_probability) {
    bool has_noise = false;
    for (size_t k = 0; k < models->constraint_count; k++) {
        has_noise |= is_noisy(&models->constraints[k]);
    }
    if (!has_noise) {
        return trial_is_eligible(trial);
    }
    double log_probability = 0;
    for (size_t k = 0; k < models->constraint_count; k++) {
        ConstraintModel *model = &models->constraints[k];
        if (!model->is_classifier) {
            const Posterior *posterior =
                output_model_predict_latent(&model->output, 1, trial->features, POSTERIOR_SD);
            log_probability +=
                compute_constraint_log_probability(model, posterior->mean[0], posterior->sd[0], 0)
                    .value;
        }
    }
    return trial->is_within_space && trial->public_view.state == GASURR_TRIAL_DONE &&
           log_probability >= log(min_probability);
}

ConstraintModel *feasibility_get_deferred_classifier(const AcquisitionSpec *spec) {
    bool is_deferred = spec->search->history->failed_count > 0 && spec->analytic.type->logarithmic;
    return is_deferred ? &spec->models->constraints[spec->models->constraint_count - 1] : nullptr;
}

gasurr_status feasibility_allocate_gradient(AcquisitionFunction *self, State, gasurr_error *error) {
    const SearchContext *search = self->spec->search;
    self->data = NEW(search->arena, double, search->history->encoding.numeric_feature_count);
    return arena_check(search->arena, error);
}

// An acquisition in the objective's units cannot be multiplied by a probability, so it is penalised
// only where that is below a half.
static void evaluate(const AcquisitionFunction *self, size_t count, const double *rows,
                     double *values, double *gradient) {
    const AcquisitionSpec *spec = self->spec;
    size_t gradient_length = gradient ? spec->search->history->encoding.numeric_feature_count : 0;
    double *own_gradient = memset(self->data, 0, gradient_length * sizeof(double));
    double terms[MAX_BATCH_ROWS] = {};
    for (size_t k = 0; k < spec->models->constraint_count; k++) {
        ConstraintModel *model = &spec->models->constraints[k];
        if (model != feasibility_get_deferred_classifier(spec)) {
            feasibility_add_log_probability(model, count, rows, terms,
                                            gradient ? own_gradient : nullptr);
        }
    }
    bool is_hinge = !spec->analytic.type->logarithmic && spec->incumbent->best_f > -INFINITY;
    for (size_t c = 0; c < gradient_length && (!is_hinge || terms[0] < -M_LN2); c++) {
        gradient[c] += own_gradient[c];
    }
    acquisition_evaluate(self->inner, count, rows, values, gradient);
    for (size_t i = 0; i < count; i++) {
        values[i] += is_hinge ? fmin(terms[i] + M_LN2, 0) : terms[i];
    }
}

const AcquisitionWrapper FEASIBILITY_WRAPPER = {
    .name = "feasibility", .init = feasibility_allocate_gradient, .evaluate = evaluate};
