// Opens trials: replicates and start points first, and then what the strategy proposes.
#include "optimizer/fidelity.h"
#include "optimizer/internal.h"
#include "optimizer/noise_probe.h"
#include "optimizer/per_batch.h"
#include "optimizer/prediction.h"
#include "optimizer/proposal.h"
#include "proposer/predictions.h"

// Of the cost_budget, so that costs such as 0.1 can add up to it.
constexpr double COST_TOLERANCE = 1e-12;

// Without a known cost, a cost_budget would never end the search.
constexpr size_t MAX_TRIALS_WITHOUT_COST = 8;

static size_t count_points(const gasurr_optimizer *self, size_t trial_count) {
    return (trial_count - 1) / self->settings.replicates + 1;
}

// `x` is the next point, or nullptr before it is proposed.
static gasurr_status check_cost_budget(gasurr_optimizer *self, const double *x,
                                       gasurr_error *error) {
    double budget = self->settings.cost_budget, total = costs_compute_total(&self->costs);
    if (budget > 0 && total == 0 &&
        self->history.done_count >= self->history.other_task_count + MAX_TRIALS_WITHOUT_COST) {
        return error_failed(error,
                            "cost has no value above 0 in any of the results, so cost_budget "
                            "cannot apply; expected a value of each output that it reads");
    }
    self->is_over_budget =
        budget > 0 && (x ? total + costs_predict(&self->costs, x) > budget * (1 + COST_TOLERANCE)
                         : total >= budget * (1 - COST_TOLERANCE));
    if (self->is_over_budget) {
        error_set(error, GASURR_EXHAUSTED, "the cost_budget of %s is exhausted",
                  number_format(budget).text);
    }
    return self->is_over_budget ? GASURR_EXHAUSTED : GASURR_OK;
}

// An error leaves the state unchanged, so that a corrected plugin continues with the same points.
static gasurr_status run_schedule(gasurr_optimizer *self, ProposalContext *context,
                                  size_t **proposer_indices, gasurr_error *error) {
    size_t value_count;
    const double *values = gasurr_memory(self, &value_count);
    values = COPY(context->search.arena, values, value_count);
    TRY(arena_check(context->search.arena, error));
    gasurr_status status =
        fidelity_has_choice(self)
            ? fidelity_propose(self, context, proposer_indices, error)
            : schedule_run(self->strategy.type->schedule, context, proposer_indices, error);
    TRY(status == GASURR_OK ? status : gasurr_restore_memory(self, values, value_count, error));
    return status;
}

// Writes the proposer's name for the random points that replace those of a failed model, or
// nullptr.
static gasurr_status fill_proposal_queue(gasurr_optimizer *self, const Space *space,
                                         size_t trial_count, const char **fallback_name,
                                         gasurr_error *error) {
    SCRATCH(scratch);
    SearchContext search = optimizer_get_search_context(self, &scratch);
    search.state = (State){.store = self->state};
    ProposalContext context;
    size_t *proposer_indices;
    TRY(optimizer_init_proposal(self, search, space, count_points(self, trial_count), &context,
                                error));
    TRY(run_schedule(self, &context, &proposer_indices, error));
    self->is_exhausted = context.is_exhausted;
    *fallback_name = context.fit_failure ? arena_format(&self->arena, GASURR_FALLBACK_PROPOSER "%s",
                                                        context.fit_failure)
                                         : nullptr;
    if (context.fit_failure && !*fallback_name) {
        return error_no_memory(error);
    }
    return proposal_queue_fill(&self->queue, &context.proposed, proposer_indices, error);
}

// A point that is due whatever the strategy would propose; nullptr if there is none.
static const double *get_forced_point(const gasurr_optimizer *self, const Space *space,
                                      const char **proposer) {
    const double *x = proposal_queue_get_replicate(&self->queue);
    *proposer = x ? "replicate" : "start";
    for (size_t i = 0; !x && i < space->start_count; i++) {
        const double *start = &space->start_points[i * space->variable_count];
        bool is_new = point_set_find(&self->history.points, start) == SIZE_MAX;
        x = is_new && space_is_valid_point(space, start) ? start : nullptr;
    }
    return x;
}

static gasurr_status open_trial(gasurr_optimizer *self, const Space *space, size_t remaining_count,
                                const char **fallback_name, const gasurr_trial **opened,
                                gasurr_error *error) {
    TRY(check_cost_budget(self, nullptr, error));
    const char *proposer;
    const double *x = get_forced_point(self, space, &proposer);
    if (!x) {
        proposer = "noise_probe";
        TRY(noise_probe_select_point(self, space, &x, error));
    }
    if (!x) {
        const QueueEntry *entry = proposal_queue_pop(&self->queue);
        if (!entry) {
            TRY(fill_proposal_queue(self, space, remaining_count, fallback_name, error));
            entry = proposal_queue_pop(&self->queue);
        }
        if (!entry) {
            error_set(error, GASURR_EXHAUSTED,
                      "the space is exhausted: every point has been tried");
            return GASURR_EXHAUSTED;
        }
        x = entry->x;
        Schedule schedule = self->strategy.type->schedule;
        size_t index = (size_t)entry->proposer_index;
        proposer = *fallback_name && !schedule[index] ? *fallback_name
                                                      : schedule_get_proposer_name(schedule, index);
    }
    TRY(check_cost_budget(self, x, error));
    TRY(optimizer_open_trial(self, x, opened, error));
    self->history.trials[(*opened)->id]->public_view.proposer = proposer;
    proposal_queue_record_ask(&self->queue, x, self->settings.replicates);

    return GASURR_OK;
}

// Leaves `subspace` empty if there is no new point.
static gasurr_status fix_per_batch_variables(gasurr_optimizer *self, size_t trial_count,
                                             Space *subspace, Arena *arena, gasurr_error *error) {
    proposal_queue_clear(&self->queue); // its points have the last batch's values
    const double *forced = get_forced_point(self, &self->space, &(const char *){});
    if (forced) {
        return per_batch_build_subspace(&self->space, forced, subspace, arena, error);
    }
    StateStore copy = {.arena = arena, .fingerprint = self->state->fingerprint};
    size_t value_count;
    const double *values = state_serialize(self->state, &value_count);
    TRY(state_deserialize(&copy, values, value_count, error));
    SearchContext search = optimizer_get_search_context(self, arena);
    search.state = (State){.store = &copy};
    ProposalContext context;
    TRY(optimizer_init_proposal(self, search, &self->space, count_points(self, trial_count),
                                &context, error));
    return per_batch_select_subspace(&context, self->strategy.type->schedule, subspace, error);
}

gasurr_status gasurr_ask(gasurr_optimizer *optimizer, const gasurr_trial **trial,
                         gasurr_error *error) {
    return gasurr_ask_batch(optimizer, 1, trial, &(size_t){0}, error);
}

gasurr_status gasurr_ask_batch(gasurr_optimizer *optimizer, size_t count,
                               const gasurr_trial **trials, size_t *opened, gasurr_error *error) {
    SCRATCH(scratch);
    Space subspace = {};
    *opened = 0;
    if (optimizer->space.has_per_batch && count > 0) {
        TRY(fix_per_batch_variables(optimizer, count, &subspace, &scratch, error));
        count = subspace.variable_count ? count : 1;
    }
    const Space *space = subspace.variable_count ? &subspace : &optimizer->space;
    const char *fallback_name = nullptr;
    for (; *opened < count; ++*opened) {
        gasurr_status status =
            open_trial(optimizer, space, count - *opened, &fallback_name, &trials[*opened], error);
        if (status == GASURR_EXHAUSTED && *opened == 0 && !optimizer->is_exhausted &&
            !optimizer->is_over_budget) {
            return error_failed(error, "found no further point within the constraints, though the "
                                       "space is too large to be sure that none is left");
        }
        if (status != GASURR_OK) {
            return status == GASURR_EXHAUSTED && *opened > 0 ? GASURR_OK : status;
        }
    }
    return GASURR_OK;
}

TrialPrediction optimizer_find_prediction(const gasurr_optimizer *optimizer, const double *x) {
    return predictions_find(optimizer->state, &optimizer->space, x);
}
