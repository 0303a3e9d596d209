#include "proposer/proposer.h"

#include "space/candidates.h"

#include <string.h>

// Experiments that are run by hand cost too much to repeat by accident. As a fraction of each
// range.
constexpr double MIN_MANUAL_SEPARATION = 0.02;

static gasurr_status init_separation(ProposalContext *context, gasurr_error *error) {
    const SearchContext *search = &context->search;
    if (search->settings->source != GASURR_SOURCE_MANUAL ||
        space_has_candidates(search->history->space)) { // each row is a distinct experiment
        return GASURR_OK;
    }
    Trials pending = history_select_trials(search->history, GASURR_TRIAL_PENDING, search->arena);
    size_t point_count = pending.count / search->settings->replicates + context->requested_count;
    TRY(separation_init(&context->separation, search->history->space, MIN_MANUAL_SEPARATION,
                        point_count, search->arena, error));
    for (size_t i = 0; i < pending.count; i++) {
        TRY(separation_add_point(&context->separation, pending.items[i]->public_view.x, error));
    }
    return GASURR_OK;
}

gasurr_status proposal_init(ProposalContext *context, gasurr_error *error) {
    SearchContext *search = &context->search;
    context->proposed =
        (PointSet){.arena = search->arena, .dimension = search->history->space->variable_count};
    TRY(init_separation(context, error));
    return search_context_init(search, error);
}

bool proposal_is_admissible(const void *user, const double *x) {
    const ProposalContext *context = user;
    const History *history = context->search.history;
    return point_set_find(&history->points, x) == SIZE_MAX &&
           point_set_find(&context->proposed, x) == SIZE_MAX &&
           !separation_find_conflict(&context->separation, x) &&
           (history->space->is_simple || space_is_valid_point(history->space, x));
}

gasurr_status proposal_add_point(ProposalContext *context, double *x, gasurr_error *error) {
    const Space *space = context->search.history->space;
    if (space_has_candidates(space)) {
        NearestQuery query = {.accepts = proposal_is_admissible, .user = context};
        candidates_snap_point(space, query, x);
    } else {
        space_repair(space, x);
    }
    if (!space_is_valid_point(space, x) || !proposal_is_admissible(context, x)) {
        return GASURR_OK;
    }
    return point_set_add(&context->proposed, x)
               ? separation_add_point(&context->separation, x, error)
               : error_no_memory(error);
}

double *proposal_copy_points(ProposalContext *context, const Trial *const *trials, size_t count) {
    size_t dimension = context->proposed.dimension;
    double *points = NEW(context->search.arena, double, (count * dimension));
    for (size_t i = 0; points && i < count; i++) {
        memcpy(&points[i * dimension], trials[i]->public_view.x, dimension * sizeof *points);
    }
    return points;
}
