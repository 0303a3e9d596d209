// For a curve: the minimum of the predicted sum of squares near the best trial. It is a
// Gauss-Newton step on the residuals' model, whose posterior variance acts as the trust region.
#include "acquisition/confidence_bounds.h"
#include "acquisition/optimize/relaxation.h"
#include "model/curve_model.h"
#include "proposer/acquisition.h"
#include "proposer/tuning.h"

static const RelaxationLimits LIMITS = {.max_evaluations = 150, .tolerance = 1e-6};

static bool is_due(const ProposalContext *context) {
    const ModelSet *models = &context->acquisition->models;
    return models->objective_count == 1 && curve_model_get_process(&models->objectives[0].output) &&
           context->acquisition->incumbent.best_f > -INFINITY && context->search.ranked.count > 0 &&
           context->proposed.count < TUNING.batch.optimized_count &&
           context->acquisition->spec.analytic.type->is_expected_improvement;
}

// The logarithm gives the local optimiser the same relative accuracy at any size of the residuals.
static void evaluate_bound(const AcquisitionFunction *self, size_t, const double *row,
                           double *value, double *gradient) {
    OutputModel *model = &self->spec->models->objectives[0].output;
    const Posterior *posterior = output_model_predict_latent(model, 1, row, POSTERIOR_GRADIENT);

    double distance = -posterior->mean[0] - TUNING.least_squares.bound_width * posterior->sd[0];
    *value = -log(distance);
    output_model_add_gradient(model, 1 / distance, TUNING.least_squares.bound_width / distance,
                              gradient);
}

static gasurr_status descend(AcquisitionProblem *problem, ConstrainedFunction function, double *x,
                             gasurr_error *error) {
    TRY(relaxation_optimize(problem, function, LIMITS, GRID_ROUND_NEAREST, x, error));
    return encoding_count_continuous(problem->encoding) < problem->encoding->numeric_feature_count
               ? relaxation_optimize(problem, function, LIMITS, GRID_FIXED, x, error)
               : GASURR_OK;
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    AcquisitionSpec spec = proposal_get_auto_spec(context);
    spec.sd_scale = 1;
    AcquisitionProblem problem;
    ConstrainedFunction function;
    TRY(proposal_build_problem(context, &spec, &problem, error));
    TRY(confidence_bounds_build(&spec, &function, error));
    function.objective = &(AcquisitionFunction){evaluate_bound, .spec = &spec};
    Candidate local = {.x = proposal_copy_points(context, context->search.ranked.items, 1)};
    Candidate global = {.score = -INFINITY};
    TRY(arena_check(context->search.arena, error));
    TRY(descend(&problem, function, local.x, error));
    acquisition_problem_score(&problem, 1, local.x, &local.score);
    if (!(local.score > log(TUNING.least_squares.min_relative_gain * -spec.incumbent->best_f))) {
        TRY(proposal_find_maximum(context, &spec, &global, error));
    }
    Candidate best = local.score > global.score ? local : global;
    return best.score > -INFINITY ? proposal_add_pending_point(context, best.x, error) : GASURR_OK;
}

const ProposerType LEAST_SQUARES_PROPOSER = {.name = "least_squares",
                                             .options = ACQUISITION_PROPOSER_OPTIONS,
                                             .uses_models = true,
                                             .is_due = is_due,
                                             .propose = propose};
