// The centre of the bounds, as the first point: people tend to set bounds around a good guess, and
// in many dimensions a space-filling design has no point near it.
#include "proposer/proposer.h"

// A batch or a design with factors is balanced as a whole.
static bool is_due(const ProposalContext *context) {
    const History *history = context->search.history;
    const Space *space = history->space;
    size_t role_count = 0;
    for (size_t v = 0; v < space->variable_count; v++) {
        role_count += space->variables[v].role != GASURR_ROLE_NONE;
    }
    return history->trial_count == 0 && context->requested_count == 1 &&
           !space_has_candidates(space) && !history_has_observations(history) && space->is_simple &&
           space->mixture_count == 0 &&
           encoding_count_continuous(&history->encoding) + role_count == space->variable_count &&
           options_has_value(context->search.options, "design", "latin");
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    const Space *space = context->search.history->space;
    double *x = NEW(context->search.arena, double, space->variable_count);
    TRY(arena_check(context->search.arena, error));
    for (size_t v = 0; v < space->variable_count; v++) {
        x[v] = variable_from_unit(&space->variables[v], 0.5);
    }
    return proposal_add_point(context, x, error);
}

const ProposerType CENTER_PROPOSER = {
    .name = "center", .is_generational = true, .is_due = is_due, .propose = propose};
