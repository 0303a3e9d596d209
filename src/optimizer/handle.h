// The optimiser's private state, for the files that implement its public functions.
#pragma once

#include "history/view.h"
#include "model/predictive_set.h"
#include "optimizer/queue.h"
#include "strategy/settings.h"

struct gasurr_optimizer {
    Arena arena; // holds this struct too
    Space space;
    Outputs outputs;
    History history;
    Costs costs;
    gasurr_settings settings;
    Strategy strategy;
    StateStore *state;
    ProposalQueue queue;
    Arena candidate_arena; // of gasurr_set_candidates()
    Arena advice_arena;
    PredictiveSet *advice_models; // of the last gasurr_advise()
    bool is_over_budget;          // the last point did not fit the cost_budget
    bool is_exhausted;            // as the last proposal found
};

// Ready for search_context_init(), without state. Its history is the target's view.
static inline SearchContext optimizer_get_search_context(const gasurr_optimizer *optimizer,
                                                         Arena *arena) {
    return (SearchContext){.history = history_get_target_view(&optimizer->history, true, arena),
                           .costs = &optimizer->costs,
                           .settings = &optimizer->settings,
                           .options = optimizer->strategy.options,
                           .arena = arena};
}
