#include "analysis/feasibility_map.h"

#include <gsl/gsl_cdf.h>

constexpr double SATURATED_PROBABILITY = 1e-9;
constexpr double MAX_PROBIT = 1e6;

bool feasibility_map_is_available(const PredictiveSet *models) {
    size_t constrained_count = 0, modelled_count = 0;
    for (size_t i = 0; i < models->count; i++) {
        bool is_constrained = output_has_constraint(models->items[i].spec.output);
        constrained_count += is_constrained;
        modelled_count += is_constrained && models->items[i].predictor.model;
    }
    return constrained_count > 0 && modelled_count == constrained_count;
}

// The distance from the nearer limit in standard deviations; negative beyond it.
static double compute_margin(const PredictiveOutput *model, Normal value) {
    const gasurr_output *output = model->spec.output;
    bool is_log = model->predictor.is_log;
    double min = !output->has_min ? -INFINITY : is_log ? log(fmax(output->min, 0)) : output->min;
    double max = !output->has_max ? INFINITY : is_log ? log(fmax(output->max, 0)) : output->max;
    return fmin(value.mean - min, max - value.mean) / value.sd;
}

gasurr_status feasibility_map_compute(const PredictiveSet *models, size_t output, size_t count,
                                      const double *points, double *probits, gasurr_error *error) {
    SCRATCH(scratch);
    PointPosterior *posteriors = NEW(&scratch, PointPosterior, count);
    double *probabilities = NEW(&scratch, double, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        probabilities[i] = 1;
        probits[i] = MAX_PROBIT;
    }
    for (size_t index = 0; index < models->count; index++) {
        const PredictiveOutput *model = &models->items[index];
        if (!output_has_constraint(model->spec.output) ||
            (output != ALL_OUTPUTS && output != index)) {
            continue;
        }
        TRY(predictive_model_compute_posteriors(&model->predictor, count, points, posteriors,
                                                error));
        double noise_probability = predictive_model_get_noise_probability(&model->predictor);
        for (size_t i = 0; i < count; i++) {
            probabilities[i] *= point_posterior_compute_feasibility(
                posteriors[i], noise_probability, &model->predictor, model->spec.output);
            Normal value = point_posterior_mix(posteriors[i], noise_probability, SD_POSTERIOR);
            probits[i] = fmin(probits[i], compute_margin(model, value));
        }
    }
    // Where the probability is saturated, the smallest margin continues its probit.
    for (size_t i = 0; i < count; i++) {
        double bounded =
            fmin(fmax(probabilities[i], SATURATED_PROBABILITY), 1 - SATURATED_PROBABILITY);
        double probit = gsl_cdf_ugaussian_Pinv(bounded), margin = fmax(probits[i], -MAX_PROBIT);
        probits[i] = bounded == probabilities[i] ? probit
                     : probit > 0                ? fmax(probit, margin)
                                                 : fmin(probit, margin);
    }
    return GASURR_OK;
}
