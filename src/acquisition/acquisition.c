#include "acquisition/acquisition.h"

#include <math.h>

constexpr double MIN_SD = 1e-12;

#define WRAPPER_ADDRESS(wrapper) &(wrapper),
const AcquisitionWrapper *const ACQUISITION_WRAPPERS[] = {EACH_WRAPPER(WRAPPER_ADDRESS) nullptr};

void acquisition_evaluate_improvement(const AcquisitionFunction *self, size_t count,
                                      const double *rows, double *values, double *gradient) {
    const AcquisitionSpec *spec = self->spec;
    ObjectiveModel *objectives = spec->models->objectives;
    size_t objective_count = spec->models->objective_count;
    PosteriorDetail detail = gradient                          ? POSTERIOR_GRADIENT
                             : spec->analytic.type->ignores_sd ? POSTERIOR_MEAN
                                                               : POSTERIOR_SD;
    for (size_t k = 0; k < objective_count; k++) {
        output_model_predict_latent(&objectives[k].output, count, rows, detail);
    }
    for (size_t i = 0; i < count; i++) {
        MultiPosterior posterior = {};
        for (size_t k = 0; k < objective_count; k++) {
            const Posterior *marginal = &objectives[k].output.posterior;
            posterior.mean.values[k] = marginal->mean[i];
            posterior.sd.values[k] = fmax(spec->sd_scale * marginal->sd[i], MIN_SD);
        }
        MultiAcquisitionValue result =
            incumbent_evaluate(spec->incumbent, &posterior, &spec->analytic);
        values[i] = result.value;
        for (size_t k = 0; gradient && k < objective_count; k++) {
            output_model_add_gradient(&objectives[k].output, result.d_mean.values[k],
                                      result.d_sd.values[k] * spec->sd_scale, gradient);
        }
    }
}

gasurr_status acquisition_build(const AcquisitionSpec *spec, const AcquisitionFunction **function,
                                gasurr_error *error) {
    Arena *arena = spec->search->arena;
    AcquisitionFunction *layer = NEW(arena, AcquisitionFunction, COUNT_OF(ACQUISITION_WRAPPERS));
    TRY(arena_check(arena, error));
    *layer = (AcquisitionFunction){.evaluate = acquisition_evaluate_improvement, .spec = spec};
    // A proposer or a model may have the same name as a wrapper.
    State states = state_get_child(spec->search->state, "wrappers", 0);
    for (const AcquisitionWrapper *const *next = ACQUISITION_WRAPPERS; *next; next++, layer++) {
        const AcquisitionWrapper *wrapper = *next;
        layer[1] =
            (AcquisitionFunction){.evaluate = wrapper->evaluate, .inner = layer, .spec = spec};
        State state = state_get_child(states, wrapper->name, 0);
        TRY(wrapper->init ? wrapper->init(&layer[1], state, error) : GASURR_OK);
    }
    *function = layer;
    return GASURR_OK;
}
