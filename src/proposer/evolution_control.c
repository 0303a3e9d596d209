#include "proposer/evolution_control.h"

#include "proposer/acquisition.h"
#include "proposer/niching.h"
#include "proposer/offspring.h"
#include "proposer/predictions.h"
#include "proposer/tuning.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

// Lazy greedy selection: pending points only lower scores, so only the highest needs an update.
// SIZE_MAX if no candidate is admissible.
static size_t select_best_candidate(AcquisitionProblem *problem, CandidatePool *pool) {
    for (;;) {
        size_t best = gsl_stats_max_index(pool->scores, 1, pool->count);
        double previous = pool->scores[best];
        if (!(previous > -INFINITY)) {
            return SIZE_MAX;
        }
        const double *x = &pool->points[best * problem->space->variable_count];
        acquisition_problem_score(problem, 1, x, &pool->scores[best]);
        if (pool->scores[best] >= previous) {
            return best;
        }
    }
}

static gasurr_status add_candidates(ProposalContext *context, AcquisitionProblem *problem,
                                    const PointSet *points, size_t total, gasurr_error *error) {
    Arena *arena = context->search.arena;
    CandidatePool pool = {
        .count = points->count,
        .points = points->points,
        .rows = NEW(arena, double, (points->count * problem->encoding->feature_count)),
        .scores = NEW(arena, double, points->count),
        .inverse_distances = NEW(arena, double, points->count),
        .selected = NEW(arena, size_t, total),
    };
    TRY(arena_check(arena, error));
    encoding_encode_points(problem->encoding, problem->space, pool.count, pool.points, pool.rows);
    acquisition_problem_score(problem, pool.count, pool.points, pool.scores);
    for (size_t k = context->proposed.count; k < total; k++) {
        size_t index = k < TUNING.control.best_fraction * total
                           ? SIZE_MAX
                           : niching_select_representative(&context->search, &pool);
        index = index == SIZE_MAX ? select_best_candidate(problem, &pool) : index;
        if (index == SIZE_MAX) {
            break;
        }
        pool.selected[pool.selected_count++] = index;
        double *x = &pool.points[index * points->dimension];
        TRY(context->acquisition ? proposal_add_pending_point(context, x, error)
                                 : proposal_add_point(context, x, error));
    }
    return GASURR_OK;
}

static void evaluate_constant(const AcquisitionFunction *, size_t count, const double *,
                              double *values, double *) {
    memset(values, 0, count * sizeof *values);
}

// Ties go to the earliest offspring, so a constant acquisition selects a random sample of them.
static gasurr_status build_problem(ProposalContext *context, AcquisitionProblem *problem,
                                   gasurr_error *error) {
    if (context->acquisition) {
        return proposal_build_problem(context, &context->acquisition->spec, problem, error);
    }
    static const AcquisitionFunction CONSTANT = {.evaluate = evaluate_constant};
    SearchContext *search = &context->search;
    const FeatureEncoding *encoding = &search->history->encoding;
    *problem = (AcquisitionProblem){
        .space = search->history->space,
        .encoding = encoding,
        .random = &search->random,
        .function = &CONSTANT,
        .is_admissible = proposal_is_admissible,
        .user = context,
        .row_buffer = NEW(search->arena, double, (MAX_BATCH_ROWS * encoding->feature_count))};
    return arena_check(search->arena, error);
}

static gasurr_status add_global_points(ProposalContext *context, EvolutionControlPlan plan,
                                       gasurr_error *error) {
    SearchContext *search = &context->search;
    AcquisitionProblem problem;
    TRY(build_problem(context, &problem, error));
    Evolution evolution = {.space = problem.space,
                           .random = problem.random,
                           .fitness = acquisition_problem_score,
                           .user = &problem,
                           .population_size = plan.population_size,
                           .options = search->options};
    Trials parents = niching_select_parents(search, proposal_get_population(context));
    const double *points = proposal_copy_points(context, parents.items, parents.count);
    TRY(evolution_init(&evolution, search->arena, error));
    TRY(evolution_add_offspring(&evolution, points, parents.count, plan.offspring_count, error));
    if (evolution.member_count == 0) {
        return GASURR_OK;
    }
    TRY(evolution_run(&evolution, plan.generation_count, error));
    TRY(add_candidates(context, &problem, &evolution.scored_points, plan.total, error));
    return offspring_add_points(context, plan.total, error);
}

// Predicts the proposed points from the index `first` on with the global model.
static void predict_points(const ProposalContext *context, size_t first, double *predictions) {
    const History *history = context->search.history;
    OutputModel *model = &context->acquisition->models.objectives[0].output;
    double *row = context->acquisition->row_buffer;
    for (size_t i = first; i < context->proposed.count; i++) {
        encoding_encode_points(&history->encoding, history->space, 1,
                               point_set_get(&context->proposed, i), row);
        predictions[i] = output_model_invert_latent(model, output_model_predict_mean(model, row));
    }
}

gasurr_status evolution_control_propose(ProposalContext *context, EvolutionControlPlan plan,
                                        gasurr_error *error) {
    SearchContext *search = &context->search;
    // Common random numbers: a strategy and its matched control breed from the same stream,
    // whatever fitting the models drew from the first.
    search->random = random_create_stream(~search->settings->seed, search->history->trial_count);
    size_t first = context->proposed.count;
    double *predictions = NEW(search->arena, double, plan.total);
    TRY(arena_check(search->arena, error));
    TRY(local_search_add_points(context, plan.total, plan.local_offspring_count, predictions,
                                error));
    size_t first_global = context->proposed.count;
    TRY(first_global < plan.total ? add_global_points(context, plan, error) : GASURR_OK);
    if (!context->acquisition || search->history->outputs->objective_count == 0) {
        return GASURR_OK;
    }
    predict_points(context, first_global, predictions);
    return predictions_record(context, first, predictions, plan.control_fraction, error);
}
