// The trust-region search alone, with restarts. Where it does not apply, a steady-state GA runs.
#include "proposer/offspring.h"
#include "strategy/strategy.h"

static ScheduleParameters get_parameters(const SearchContext *search) {
    size_t size = search->history->encoding.feature_count + 2;
    return (ScheduleParameters){.initial_size = options_get_size(search->options, "initial", size)};
}

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    return offspring_add_points(context, context->requested_count, error);
}

static const ProposerType STEADY_STATE_PROPOSER = {.name = "offspring",
                                                   .options =
                                                       (const OptionSpec[]){POPULATION_OPTION, {}},
                                                   .is_generational = true,
                                                   .propose = propose};

const StrategyType TRUST_REGION_STRATEGY = {
    .name = "trust-region",
    .schedule = (const ProposerType *const[]){&CENTER_PROPOSER, &INITIAL_DESIGN_PROPOSER,
                                              &RESTARTING_TRUST_REGION_PROPOSER,
                                              &STEADY_STATE_PROPOSER, nullptr},
    .defaults = {{"population", "10"}},
    .get_parameters = get_parameters,
};
