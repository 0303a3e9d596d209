// Plain Bayesian optimisation: an initial design, then the maximum of one acquisition on one
// surrogate.
#include "proposer/tuning.h"
#include "strategy/strategy.h"

static ScheduleParameters get_parameters(const SearchContext *search) {
    return (ScheduleParameters){
        .initial_size = options_get_size(search->options, "initial", 0),
        .models = {.max_training_points = TUNING.training.bayes_max_points}};
}

const StrategyType BAYES_STRATEGY = {
    .name = "bayes",
    .schedule = (const ProposerType *const[]){&INITIAL_DESIGN_PROPOSER, &BAYES_PROPOSER,
                                              &MAXIMIN_PROPOSER, nullptr},
    .defaults = {{"surrogate", "gp"},
                 {"acquisition", "ei"},
                 {"population", "32"},
                 {"initial", "10"}},
    .get_parameters = get_parameters,
    .uses_sources = true,
};
