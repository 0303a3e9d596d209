// The strategy first proposes a batch freely. Each proposal's values are then a candidate, scored
// by the total expected improvement if all the proposals took them.
#include "optimizer/per_batch.h"

#include "proposer/acquisition.h"
#include "proposer/design.h"
#include "proposer/tuning.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

constexpr size_t MAX_PROPOSAL_COUNT = 12;
constexpr size_t RANDOM_CANDIDATE_COUNT = 8;

gasurr_status per_batch_build_subspace(const Space *space, const double *x, Space *subspace,
                                       Arena *arena, gasurr_error *error) {
    TRY(space_fix_variables(subspace, space, x, arena, error));
    return space_has_candidates(space) ? GASURR_OK
                                       : space_init_chains(subspace, x, 1, arena, error);
}

// The negative logarithm of the summed expected improvements.
static gasurr_status compute_cost(AcquisitionProblem *problem, const PointSet *proposals,
                                  const double *candidate, double *cost, gasurr_error *error) {
    SCRATCH(scratch);
    Space subspace;
    double *x = NEW(&scratch, double, proposals->dimension);
    TRY(space_fix_variables(&subspace, problem->space, candidate, &scratch, error));
    double log_sum = -INFINITY;
    for (size_t i = 0; i < proposals->count; i++) {
        double score = -INFINITY;
        memcpy(x, point_set_get(proposals, i), proposals->dimension * sizeof *x);
        if (space_repair(&subspace, x)) {
            acquisition_problem_score(problem, 1, x, &score);
        }
        if (score > -INFINITY) {
            log_sum = fmax(log_sum, score) + log1p(exp(-fabs(log_sum - score)));
        }
    }
    *cost = -log_sum;
    return GASURR_OK;
}

// Leaves the costs unchanged while the models are uninformative.
static gasurr_status compute_costs(const ProposalContext *proposals, double *costs,
                                   gasurr_error *error) {
    const Options *options = proposals->search.options;
    bool skips_selection = options_has_value(options, "surrogate", "auto");
    const gasurr_option overrides[] = {{"acquisition", "ei"}, {"surrogate", "gp"}};
    [[gnu::cleanup(acquisition_context_free)]] AcquisitionContext acquisition = {};
    ProposalContext context = {.search = proposals->search, .acquisition = &acquisition};
    context.search.options = &(Options){skips_selection ? 2 : 1, overrides, options};
    context.search.state = (State){.store = &(StateStore){.arena = context.search.arena}};
    TRY(proposal_init(&context, error));
    TRY(acquisition_context_init(
        &acquisition, &context.search,
        (ModelSetOptions){.max_training_points = TUNING.training.per_batch_max_points}, false,
        error));
    AcquisitionProblem problem;
    TRY(proposal_build_problem(&context, &acquisition.spec, &problem, error));
    const PointSet *points = &proposals->proposed;
    for (size_t i = 0; i < points->count && acquisition_context_is_informative(&acquisition); i++) {
        TRY(compute_cost(&problem, points, point_set_get(points, i), &costs[i], error));
    }
    return model_set_check_predictions(&acquisition.models, error);
}

// Counts up to `max_count`.
static gasurr_status count_new_points(SearchContext search, const Space *subspace, size_t max_count,
                                      size_t *count, gasurr_error *error) {
    SCRATCH(scratch);
    History history = *search.history;
    history.space = subspace;
    search.history = &history;
    search.arena = &scratch;
    ProposalContext context = {.search = search, .requested_count = max_count};
    TRY(proposal_init(&context, error));
    TRY(design_add_random_points(&context, max_count, error));
    *count = context.proposed.count;
    return GASURR_OK;
}

gasurr_status per_batch_select_subspace(ProposalContext *context, Schedule schedule,
                                        Space *subspace, gasurr_error *error) {
    const SearchContext *search = &context->search;
    size_t batch_size = context->requested_count;
    context->requested_count = min_size(batch_size, MAX_PROPOSAL_COUNT);
    TRY(schedule_run(schedule, context, &(size_t *){}, error));
    TRY(design_add_random_points(context, context->proposed.count + RANDOM_CANDIDATE_COUNT, error));
    size_t count = context->proposed.count;
    double *costs = NEW(search->arena, double, count);
    size_t *order = NEW(search->arena, size_t, count);
    TRY(arena_check(search->arena, error));
    for (size_t i = 0; i < count; i++) {
        costs[i] = (double)i;
    }
    if (schedule_uses_models(schedule) && history_has_observations(search->history) &&
        !context->fit_failure) {
        TRY(compute_costs(context, costs, error));
    }
    gsl_sort_index(order, costs, 1, count);
    for (size_t i = 0, max_new_count = 0; i < count && max_new_count < batch_size; i++) {
        Space candidate;
        size_t new_count;
        TRY(per_batch_build_subspace(search->history->space,
                                     point_set_get(&context->proposed, order[i]), &candidate,
                                     search->arena, error));
        TRY(count_new_points(*search, &candidate, batch_size, &new_count, error));
        *subspace = new_count > max_new_count ? candidate : *subspace;
        max_new_count = max_size(new_count, max_new_count);
    }
    return GASURR_OK;
}
