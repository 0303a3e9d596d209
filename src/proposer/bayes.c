// The acquisition's maximum without penalties. A model of few points can be confident of the wrong
// optimum and would sample it for ever, so every other redundant step explores instead.
#include "proposer/acquisition.h"
#include "proposer/design.h"
#include "proposer/tuning.h"

#include <math.h>

static AcquisitionValue evaluate_log_sd(double, double sd, double, const double *) {
    double exponent = TUNING.exploration.sd_exponent;
    return (AcquisitionValue){exponent * log(sd), 0, exponent / sd};
}

static const AcquisitionType UNCERTAINTY_SAMPLING = {.evaluate = evaluate_log_sd,
                                                     .logarithmic = true};

// Whether `x` nearly duplicates a trial, or its posterior sd is well below the noise.
static bool is_redundant(const ProposalContext *context, const double *x) {
    const History *history = context->search.history;
    ModelSet *models = &context->acquisition->models;
    double *row = context->acquisition->row_buffer;
    encoding_encode_points(&history->encoding, history->space, 1, x, row);
    for (size_t i = 0; i < models->trials.count; i++) {
        if (encoding_compute_distance2(&history->encoding, row, models->trials.items[i]->features) <
            square(TUNING.exploration.duplicate_radius)) {
            return true;
        }
    }
    OutputModel *model = model_set_get_primary(models);
    return output_model_predict_latent(model, 1, row, POSTERIOR_SD)->sd[0] <
           TUNING.exploration.min_sd_to_noise * surrogate_get_noise_sd(&model->surrogate);
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    AcquisitionSpec spec = context->acquisition->spec;
    Candidate best;
    TRY(proposal_find_maximum(context, &spec, &best, error));
    if (best.score > -INFINITY && proposal_get_step(context) % 2 && is_redundant(context, best.x)) {
        // A front has no single posterior sd, so there distance decides.
        best.score = -INFINITY;
        spec.analytic = (AnalyticAcquisition){.type = &UNCERTAINTY_SAMPLING};
        TRY(spec.incumbent->has_front ? GASURR_OK
                                      : proposal_find_maximum(context, &spec, &best, error));
    }
    return best.score > -INFINITY
               ? proposal_add_pending_point(context, best.x, error)
               : design_add_maximin_points(context, context->proposed.count + 1, error);
}

const ProposerType BAYES_PROPOSER = {.name = "acquisition",
                                     .options = ACQUISITION_PROPOSER_OPTIONS,
                                     .uses_models = true,
                                     .propose = propose};
