// The plain GA on the true objective: each generation is the offspring of the best trials so far.
#include "strategy/strategy.h"

static ScheduleParameters get_parameters(const SearchContext *search) {
    size_t population = options_get_size(search->options, "population", 0);
    return (ScheduleParameters){.initial_size =
                                    options_get_size(search->options, "initial", population),
                                .generation_size = population};
}

const StrategyType GA_STRATEGY = {
    .name = "ga",
    .schedule =
        (const ProposerType *const[]){&INITIAL_DESIGN_PROPOSER, &OFFSPRING_PROPOSER, nullptr},
    .defaults = {{"population", "20"}},
    .get_parameters = get_parameters,
};
