#include "proposer/trust_region.h"

#include "acquisition/optimize/region_step.h"
#include "numeric/blas.h"
#include "numeric/vector.h"
#include "proposer/design.h"
#include "proposer/tuning.h"

constexpr size_t MAX_FAILURE_COUNT = 8;
constexpr size_t MAX_BATCH_SIZE = 24;
constexpr double MAX_PROBE_DISTANCE = 0.01; // relative to the neighbours' median distance

static const double CENTER[MAX_REGION_DIMENSION] = {};

// An id is stored plus 1, so that 0 means none.
typedef struct {
    double center_id;
    double best_id;     // of the search's best trial, when it was last compared with the centre
    double first_id;    // of the trials since the last restart; not plus 1
    double log_radius;  // relative to the neighbours' median distance
    double stall_count; // of results since the centre last improved
    double negligible_count; // of consecutive steps
    double is_converged;
    double done_count; // at the last fit
    double batch_size; // its latest points, with those that were pending then
    double credit;     // the fraction of a point that it has yet to propose
    struct {
        double id, origin_id; // of a point next to the centre, and that centre
        double is_measured;
        double difference; // of their results, when it was measured
        double noise;      // that difference, unless the gradient explains it
    } probe;
} RegionState;

typedef struct {
    ProposalContext *context;
    RegionState *state;
    RegionModel model;
    RegionProblem problem;
    double *x;
} RegionSearch;

static const Trial *get_done_trial(const History *history, double stored_id) {
    const Trial *trial = stored_id > 0 && stored_id <= (double)history->trial_count
                             ? history->trials[(size_t)stored_id - 1]
                             : nullptr;
    return trial && trial->public_view.state == GASURR_TRIAL_DONE ? trial : nullptr;
}

static gasurr_status observe(const SearchContext *search, State node, const Trial *trial,
                             gasurr_error *error) {
    RegionState *state = STATE_GET(node, RegionState, 0);
    if (!state) {
        return error_no_memory(error);
    }
    const Trial *center = get_done_trial(search->history, state->center_id);
    bool is_success = trial_is_eligible(trial) &&
                      (double)trial->public_view.id >= state->first_id &&
                      (!center || trial_get_fitness(trial) > trial_get_fitness(center));
    // Most points of a batch explore, so their failures say less about the radius.
    double weight = 1 / sqrt(fmax(state->batch_size, 1));
    double factor = is_success ? TUNING.region.expansion : pow(TUNING.region.contraction, weight);
    state->log_radius = clamp(state->log_radius + log(factor), log(TUNING.region.min_radius), 0);
    state->stall_count = is_success ? 0 : state->stall_count + weight;
    state->is_converged = is_success ? 0 : state->is_converged; // a pending trial may succeed later
    state->center_id = is_success ? (double)trial->public_view.id + 1 : state->center_id;
    return GASURR_OK;
}

// The latest failures that a step could approach.
static gasurr_status collect_failures(RegionSearch *region, Arena *arena, gasurr_error *error) {
    const History *history = region->context->search.history;
    size_t dimension = region->model.dimension, *count = &region->problem.failure_count;
    double *failures = NEW(arena, double, (MAX_FAILURE_COUNT * dimension));
    TRY(arena_check(arena, error));
    for (size_t id = history->trial_count; id-- > 0 && *count < MAX_FAILURE_COUNT;) {
        const Trial *trial = history->trials[id];
        const double *x = trial->public_view.x;
        if (trial->is_encodable && region_model_is_failure(&region->model, trial) &&
            region_model_contains_point(&region->model, x)) {
            double *u = &failures[*count * dimension];
            region_model_compute_coordinates(&region->model, x, u);
            double norm = sqrt(vector_dot(dimension, u, u));
            *count += norm > 0 && norm < 2 * region->problem.radius;
        }
    }
    region->problem.failures = failures;
    return GASURR_OK;
}

// Proposes a point at a distance of about `step` from `origin`, in a random direction.
static gasurr_status add_random_step(RegionSearch *region, const double *origin, double step,
                                     gasurr_error *error) {
    size_t dimension = region->model.dimension;
    double u[MAX_REGION_DIMENSION];
    for (size_t i = 0; i < dimension; i++) {
        u[i] = origin[i] + step * random_normal(region->problem.random) / sqrt(dimension);
    }
    TRY(region_step_project(&region->problem, u, region->x, error));
    return proposal_add_point(region->context, region->x, error);
}

static bool is_duplicate(const RegionSearch *region, const double *u) {
    const LocalGp *gp = &region->model.gp;
    for (size_t i = 0; i < gp->count; i++) {
        double distance2 = 0;
        for (size_t j = 0; j < gp->dimension; j++) {
            distance2 += square(u[j] - gp->points[i * gp->dimension + j]);
        }
        if (distance2 < square(TUNING.region.duplicate_distance * region->problem.radius)) {
            return true;
        }
    }
    return false;
}

// Whether the step to `u` gains or moves no more than rounding error could.
static bool is_negligible_step(const RegionModel *model, const double *u) {
    double gradient[MAX_REGION_DIMENSION], offset[MAX_REGION_DIMENSION];
    double gain = local_gp_compute_bound(&model->gp, &model->objective, 2, u, gradient);
    gain -= local_gp_compute_bound(&model->gp, &model->objective, 0, CENTER, gradient);
    matrix_multiply(1, model->dimension, model->dimension, u, false, model->axes, false, offset);
    return fabs(gain * model->unit) <
               TUNING.region.min_relative_gain * fabs(trial_get_fitness(model->center)) ||
           vector_dot(model->dimension, offset, offset) < square(TUNING.region.min_step);
}

// Proposes the maximum of the upper confidence bound, or a point near it if that is not new.
static gasurr_status add_maximum(RegionSearch *region, gasurr_error *error) {
    ProposalContext *context = region->context;
    size_t count = context->proposed.count;
    double u[MAX_REGION_DIMENSION];
    TRY(region_step_maximize(&region->problem, u, region->x, error));
    region->state->negligible_count =
        is_negligible_step(&region->model, u) ? region->state->negligible_count + 1 : 0;
    TRY(is_duplicate(region, u) ? GASURR_OK : proposal_add_point(context, region->x, error));
    double step = fmax(sqrt(vector_dot(region->model.dimension, u, u)) / 2,
                       TUNING.region.min_spread * region->problem.radius);
    for (size_t i = 0; i < 2 && context->proposed.count == count; i++) {
        TRY(add_random_step(region, u, step, error));
    }
    return GASURR_OK;
}

static gasurr_status add_pending_trials(RegionSearch *region, Arena *arena, gasurr_error *error) {
    Trials pending =
        history_select_trials(region->context->search.history, GASURR_TRIAL_PENDING, arena);
    TRY(arena_check(arena, error));
    for (size_t i = pending.count; i-- > 0 && region->state->batch_size < MAX_BATCH_SIZE;) {
        if (trial_is_from_trust_region(pending.items[i]) &&
            region_model_contains_point(&region->model, pending.items[i]->public_view.x)) {
            TRY(region_model_add_pending(&region->model, pending.items[i]->public_view.x, arena,
                                         error));
            region->state->batch_size++;
        }
    }
    return GASURR_OK;
}

// A model cannot tell noise from ruggedness, so after a run of failures one step is tiny.
static gasurr_status add_noise_probe(RegionSearch *region, gasurr_error *error) {
    ProposalContext *context = region->context;
    RegionState *state = region->state;
    size_t count = context->proposed.count;
    if (state->probe.id == 0 && context->search.settings->noise == GASURR_NOISE_AUTO &&
        state->stall_count >= TUNING.region.probe_stall_count) {
        TRY(add_random_step(region, CENTER, TUNING.region.probe_distance * region->problem.radius,
                            error));
        state->probe.id = context->proposed.count > count
                              ? (double)(context->search.history->trial_count + count) + 1
                              : 0;
        state->probe.origin_id = state->center_id;
    }
    return GASURR_OK;
}

// NaN unless the probe and its origin are done.
static double compute_probe_difference(const History *history, const RegionState *state) {
    const Trial *probe = get_done_trial(history, state->probe.id),
                *origin = get_done_trial(history, state->probe.origin_id);
    return probe && origin ? fabs(trial_get_fitness(probe) - trial_get_fitness(origin)) : NAN;
}

// Rounding may have moved the probe, or a choice among fidelities replaced it by another point.
static bool is_valid_probe(const RegionSearch *region) {
    const History *history = region->context->search.history;
    const RegionModel *model = &region->model;
    const Trial *probe = get_done_trial(history, region->state->probe.id),
                *origin = get_done_trial(history, region->state->probe.origin_id);
    double u[MAX_REGION_DIMENSION], v[MAX_REGION_DIMENSION], distance2 = 0;
    region_model_compute_coordinates(model, probe->public_view.x, u);
    region_model_compute_coordinates(model, origin->public_view.x, v);
    for (size_t i = 0; i < model->dimension; i++) {
        distance2 += square(u[i] - v[i]);
    }
    return distance2 < square(MAX_PROBE_DISTANCE * model->median_distance) &&
           !region_model_is_failure(model, probe);
}

static bool has_reached_noise(const RegionSearch *region) {
    const SearchContext *search = &region->context->search;
    RegionState *state = region->state;
    double regret = region->model.median_regret,
           difference = compute_probe_difference(search->history, state);
    if (state->probe.is_measured == 0 && !isnan(difference)) {
        bool is_noise =
            difference > TUNING.region.min_probe_difference * regret && is_valid_probe(region);
        state->probe.is_measured = 1;
        state->probe.difference = difference;
        state->probe.noise = is_noise ? difference : 0;
    }
    const double *own_sds = region->model.center->noise_sds;
    double noise = fmax(search->settings->noise == GASURR_NOISE_KNOWN ? search->settings->noise_sd
                                                                      : state->probe.noise,
                        own_sds ? own_sds[search->history->outputs->first_objective] : 0);
    return region->model.is_informative && regret < TUNING.region.min_signal_to_noise * noise;
}

static gasurr_status add_points(RegionSearch *region, size_t count, Arena *arena,
                                gasurr_error *error) {
    ProposalContext *context = region->context;
    RegionModel *model = &region->model;
    region->problem =
        (RegionProblem){model, model->median_distance * exp(region->state->log_radius),
                        .random = &context->search.random};
    region->state->batch_size = (double)count;
    if (!model->is_informative) {
        for (size_t i = 0; i < count; i++) {
            TRY(add_random_step(region, CENTER, TUNING.region.initial_spread, error));
        }
        return GASURR_OK;
    }
    size_t total = context->proposed.count + count;
    TRY(collect_failures(region, arena, error));
    TRY(add_pending_trials(region, arena, error));
    TRY(add_noise_probe(region, error));
    for (size_t i = context->proposed.count; i < total && i == context->proposed.count; i++) {
        TRY(add_maximum(region, error));
        TRY(i + 1 < total ? region_model_add_pending(model, region->x, arena, error) : GASURR_OK);
    }
    return GASURR_OK;
}

// Adds up to `count` points around the centre. It has converged if there is no new one, unless
// pending trials exclude their surroundings.
static gasurr_status search_region(ProposalContext *context, State node, RegionState *state,
                                   size_t count, gasurr_error *error) {
    SCRATCH(scratch);
    SearchContext *search = &context->search;
    size_t first = context->proposed.count;
    RegionSearch region = {context, state, .x = NEW(&scratch, double, context->proposed.dimension)};
    TRY(arena_check(&scratch, error));
    TRY(region_model_init(&region.model, search->history->space,
                          get_done_trial(search->history, state->center_id),
                          (size_t)state->first_id, state_get_child(node, "metric", 0), error));
    bool is_finished = region.model.dimension == 0;
    if (!is_finished) {
        TRY(blas_acquire(&scratch, error));
        double done_count = (double)search->history->done_count;
        TRY(region_model_fit(&region.model, search, (size_t)fmax(done_count - state->done_count, 0),
                             &scratch, error));
        state->done_count = done_count;
        is_finished =
            region.model.is_flat || state->negligible_count >= TUNING.region.max_negligible_count ||
            has_reached_noise(&region) ||
            state->stall_count > TUNING.region.stall_factor * (double)region.model.dimension;
        TRY(is_finished ? GASURR_OK
                        : add_points(&region, min_size(count, MAX_BATCH_SIZE), &scratch, error));
    }
    state->is_converged =
        is_finished || (context->proposed.count == first && context->separation.count == 0);
    return GASURR_OK;
}

// A corrected result may show that there is no noise, so it is measured again.
static void discard_stale_probe(const History *history, RegionState *state) {
    if (state->probe.is_measured > 0 &&
        compute_probe_difference(history, state) != state->probe.difference) {
        state->probe = (typeof(state->probe)){};
        state->is_converged = 0;
    }
}

// Moves the centre to a new best trial of another proposer, and returns how many points are due.
static size_t prepare_turn(const ProposalContext *context, RegionState *state, double fraction) {
    discard_stale_probe(context->search.history, state);
    double best_id = (double)context->search.best->public_view.id + 1;
    bool is_stale =
        state->center_id > 0 && !get_done_trial(context->search.history, state->center_id);
    if (best_id != state->center_id && (best_id != state->best_id || is_stale)) {
        *state = (RegionState){.center_id = best_id,
                               .log_radius = state->is_converged > 0 ? 0 : state->log_radius,
                               .credit = state->credit,
                               .probe = state->probe};
    }
    state->best_id = best_id;
    double count;
    state->credit = modf(
        state->credit + fraction * (double)(context->requested_count - context->proposed.count),
        &count);
    return (size_t)count;
}

static gasurr_status propose_at_best(ProposalContext *context, State node, gasurr_error *error) {
    RegionState *state = STATE_GET(node, RegionState, 0);
    if (!state) {
        return error_no_memory(error);
    }
    size_t count = prepare_turn(
        context, state, trust_region_compute_fraction(&context->search, context->requested_count));
    return count == 0 || state->is_converged > 0
               ? GASURR_OK
               : search_region(context, node, state, count, error);
}

const ProposerType TRUST_REGION_PROPOSER = {.name = REGION_PROPOSER_NAME,
                                            .is_generational = true,
                                            .is_due = trust_region_is_applicable,
                                            .propose = propose_at_best,
                                            .observe = observe};

// Once it has converged, it starts again from a random point. It leaves some points to the next
// proposer where there are categories, which it cannot change.
static gasurr_status propose_with_restarts(ProposalContext *context, State node,
                                           gasurr_error *error) {
    const History *history = context->search.history;
    RegionState *state = STATE_GET(node, RegionState, 0);
    if (!state) {
        return error_no_memory(error);
    }
    bool has_categories = history->encoding.feature_count > history->encoding.numeric_feature_count;
    size_t count =
        prepare_turn(context, state, has_categories ? TUNING.allocation.categorical.max : 1);
    TRY(count > 0 && state->center_id > 0 ? search_region(context, node, state, count, error)
                                          : GASURR_OK);
    if (state->is_converged > 0) {
        *state = (RegionState){.best_id = state->best_id,
                               .first_id = (double)history->trial_count,
                               .probe = state->probe};
    }
    return state->center_id > 0
               ? GASURR_OK
               : design_add_random_points(context, context->proposed.count + count, error);
}

const ProposerType RESTARTING_TRUST_REGION_PROPOSER = {.name = REGION_PROPOSER_NAME,
                                                       .is_generational = true,
                                                       .is_due = trust_region_is_applicable,
                                                       .propose = propose_with_restarts,
                                                       .observe = observe};
