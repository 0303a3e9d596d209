#include "proposer/offspring.h"

#include "ga/operators.h"

constexpr size_t MAX_ATTEMPTS_PER_POINT = 50;

gasurr_status offspring_add_points(ProposalContext *context, size_t total, gasurr_error *error) {
    SearchContext *search = &context->search;
    size_t parent_count = min_size(proposal_get_population(context), search->ranked.count);
    const double *parents = proposal_copy_points(context, search->ranked.items, parent_count);
    double *child = NEW(search->arena, double, context->proposed.dimension);
    TRY(arena_check(search->arena, error));
    GaOperators operators = ga_read_operators(search->options);
    size_t attempt_count = parent_count ? MAX_ATTEMPTS_PER_POINT * total : 0;
    for (size_t i = 0; i < attempt_count && context->proposed.count < total; i++) {
        ga_create_offspring(&operators, search->history->space, parents, parent_count,
                            &search->random, child);
        TRY(proposal_add_point(context, child, error));
    }
    return GASURR_OK;
}

static bool is_due(const ProposalContext *context) {
    return context->search.history->points.count >= context->parameters.initial_size;
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    size_t total = max_size(context->requested_count, proposal_get_population(context));
    return offspring_add_points(context, total, error);
}

const ProposerType OFFSPRING_PROPOSER = {.name = "offspring",
                                         .options = (const OptionSpec[]){POPULATION_OPTION, {}},
                                         .is_generational = true,
                                         .is_due = is_due,
                                         .propose = propose};
