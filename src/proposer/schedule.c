#include "proposer/schedule.h"

#include "base/plugin.h"
#include "proposer/design.h"

#include <string.h>

typedef struct {
    Schedule schedule;
    ProposalContext *context;
    AcquisitionContext acquisition;
    uint64_t finished_mask;   // of the generational proposers that have run
    size_t *proposer_indices; // of each proposed point
    size_t attributed_count, capacity;
} ScheduleRun;

typedef struct {
    double trial_count; // when the proposer's trials were last collected
} FeedbackState;

bool schedule_uses_models(Schedule schedule) {
    while (*schedule && !(*schedule)->uses_models) {
        schedule++;
    }
    return *schedule;
}

// The list `unreported` holds the ids of the proposer's trials that were still pending last time.
static gasurr_status report_results(const ProposerType *proposer, const SearchContext *search,
                                    gasurr_error *error) {
    const History *history = search->history;
    State state = state_get_child(search->state, proposer->name, 0);
    FeedbackState *feedback = STATE_GET(state_get_child(state, "feedback", 0), FeedbackState, 0);
    StateBlock *unreported = state_get_block(state_get_child(state, "unreported", 0));
    if (!feedback || !unreported) {
        return error_no_memory(error);
    }
    size_t old_count = unreported->count, kept_count = 0;
    size_t first_id = min_size((size_t)feedback->trial_count, history->trial_count);
    if (!state_resize_block(state.store, unreported, old_count + history->trial_count - first_id)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < unreported->count; i++) {
        size_t id = i < old_count ? (size_t)unreported->values[i] : first_id + i - old_count;
        const Trial *trial = id < history->trial_count ? history->trials[id] : nullptr;
        const char *name = trial ? trial->public_view.proposer : nullptr;
        if (!name || strcmp(name, proposer->name) != 0) {
            continue;
        }
        if (trial->public_view.state == GASURR_TRIAL_PENDING) {
            unreported->values[kept_count++] = (double)id;
        } else if (!search_is_outlier(search, trial, ANY_OUTPUT)) {
            TRY(proposer->observe(search, state, trial, error));
        }
    }
    feedback->trial_count = (double)history->trial_count;
    state_truncate_block(state.store, unreported, kept_count);
    return GASURR_OK;
}

static gasurr_status fit_models(ScheduleRun *run, gasurr_error *error) {
    ProposalContext *context = run->context;
    context->acquisition = &run->acquisition;
    bool is_sequential = context->requested_count == 1 &&
                         context->search.settings->replicates <= 1 &&
                         context->parameters.generation_size == 0;
    TRY(acquisition_context_init(&run->acquisition, &context->search, context->parameters.models,
                                 is_sequential, error));
    for (size_t i = 0; i < context->proposed.count; i++) {
        TRY(acquisition_context_add_pending(&run->acquisition, point_set_get(&context->proposed, i),
                                            error));
    }
    return GASURR_OK;
}

// Writes the index of the first proposer that is due, or that of the schedule's end.
static gasurr_status select_proposer(ScheduleRun *run, bool has_attempts, size_t *index,
                                     gasurr_error *error) {
    ProposalContext *context = run->context;
    for (*index = 0; run->schedule[*index]; ++*index) {
        const ProposerType *proposer = run->schedule[*index];
        if (proposer->is_generational ? run->finished_mask >> *index & 1 : !has_attempts) {
            continue;
        }
        if (proposer->uses_models && !context->acquisition &&
            history_has_observations(context->search.history)) {
            TRY(fit_models(run, error));
        }
        bool is_ready =
            !proposer->uses_models ||
            (context->acquisition && acquisition_context_is_informative(&run->acquisition));
        if (is_ready && (!proposer->is_due || proposer->is_due(context))) {
            break;
        }
    }
    return GASURR_OK;
}

static gasurr_status run_proposer(ScheduleRun *run, size_t index, gasurr_error *error) {
    ProposalContext *context = run->context;
    const ProposerType *proposer = run->schedule[index];
    run->finished_mask |= 1ULL << index;
    gasurr_status status =
        proposer ? proposer->propose(
                       context, state_get_child(context->search.state, proposer->name, 0), error)
                 : design_add_random_points(context, context->requested_count, error);
    if (!RESERVE(context->search.arena, run->proposer_indices, run->capacity,
                 context->proposed.count)) {
        return error_no_memory(error);
    }
    while (run->attributed_count < context->proposed.count) {
        run->proposer_indices[run->attributed_count++] = index;
    }
    return status;
}

// The samples come from a stream of their own, so they change no proposal.
static gasurr_status relax_separation(ProposalContext *context, gasurr_error *error) {
    double *x = NEW(context->search.arena, double, context->proposed.dimension);
    TRY(arena_check(context->search.arena, error));
    Random random =
        random_create_stream(~context->search.settings->seed, proposal_get_step(context));
    separation_relax_until_feasible(&context->separation, &random, x);
    return GASURR_OK;
}

// A turn may add no point, so the proposers of single points get one attempt for each.
static gasurr_status take_turns(ScheduleRun *run, gasurr_error *error) {
    ProposalContext *context = run->context;
    for (size_t attempt_count = 0; context->proposed.count < context->requested_count;) {
        size_t index;
        TRY(relax_separation(context, error));
        TRY(select_proposer(run, attempt_count < context->requested_count, &index, error));
        TRY(run_proposer(run, index, error));
        if (!run->schedule[index]) {
            break;
        }
        attempt_count += !run->schedule[index]->is_generational;
        attempt_count = max_size(attempt_count, context->proposed.count);
    }
    return GASURR_OK;
}

// A model that fails must not end a study, so random points complete the request. A plugin's error
// is a bug in its code, which a fallback would hide.
static gasurr_status take_turns_with_fallback(ScheduleRun *run, gasurr_error *error) {
    ProposalContext *context = run->context;
    gasurr_error cause = {};
    gasurr_status status = take_turns(run, &cause);
    TRY(model_set_check_predictions(&run->acquisition.models, error));
    bool has_plugin_error = context->has_plugin_error ||
                            plugin_find(&context->search.settings->strategy, PLUGIN_SURROGATE,
                                        options_get_text(context->search.options, "surrogate"));
    if (status != GASURR_FAILED || !context->acquisition || has_plugin_error) {
        return status == GASURR_OK ? status : error_copy(error, &cause);
    }
    context->fit_failure = arena_strdup(context->search.arena, cause.message);
    size_t end = 0;
    while (run->schedule[end]) {
        end++;
    }
    return run_proposer(run, end, error);
}

gasurr_status schedule_run(Schedule schedule, ProposalContext *context, size_t **proposer_indices,
                           gasurr_error *error) {
    for (Schedule next = schedule; *next; next++) {
        TRY((*next)->observe ? report_results(*next, &context->search, error) : GASURR_OK);
    }
    ScheduleRun run = {.schedule = schedule, .context = context};
    gasurr_status status = take_turns_with_fallback(&run, error);
    acquisition_context_free(&run.acquisition);
    context->acquisition = nullptr;
    *proposer_indices = run.proposer_indices;
    return status;
}
