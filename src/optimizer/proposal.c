#include "optimizer/proposal.h"

bool optimizer_uses_sources(const gasurr_optimizer *self) {
    const Options *options = self->strategy.options;
    return self->strategy.type->uses_sources && (options_has_value(options, "surrogate", "auto") ||
                                                 options_has_value(options, "surrogate", "gp"));
}

gasurr_status optimizer_init_proposal(const gasurr_optimizer *self, SearchContext search,
                                      const Space *space, size_t point_count,
                                      ProposalContext *context, gasurr_error *error) {
    History *history = COPY(search.arena, search.history, 1);
    TRY(arena_check(search.arena, error));
    history->space = space;
    history->source_trials.count = optimizer_uses_sources(self) ? history->source_trials.count : 0;
    search.history = history;
    *context = (ProposalContext){.search = search, .requested_count = point_count};
    if (self->strategy.type->get_parameters) {
        context->parameters = self->strategy.type->get_parameters(&search);
    }
    if (search.history->source_trials.count && !options_is_given(search.options, "initial")) {
        context->parameters.initial_size = 0;
    }
    return proposal_init(context, error);
}
