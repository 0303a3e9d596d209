// The surrogate-assisted GA, under individual-based or generation-based evolution control.
#include "proposer/evolution_control.h"
#include "proposer/tuning.h"
#include "strategy/strategy.h"

static ScheduleParameters get_parameters(const SearchContext *search) {
    size_t size = options_get_size(search->options, "initial", 0);
    return (ScheduleParameters){
        .initial_size = size,
        .generation_size = size,
        .models = {.max_training_points = TUNING.training.evolution_control_max_points,
                   .log_regret = true}};
}

#define SCHEDULE(proposer)                                                                         \
    (const ProposerType *const[]) {                                                                \
        &INITIAL_DESIGN_PROPOSER, &(proposer), &MAXIMIN_PROPOSER, nullptr                          \
    }

const StrategyType INDIVIDUAL_STRATEGY = {
    .name = "individual",
    .schedule = SCHEDULE(INDIVIDUAL_CONTROL_PROPOSER),
    .defaults = {{"surrogate", "rbf-glm"},
                 {"acquisition", "mean"},
                 {"population", "20"},
                 {"initial", "30"}},
    .get_parameters = get_parameters,
    .model_free = &(const StrategyType){"individual", SCHEDULE(MODEL_FREE_INDIVIDUAL_PROPOSER),
                                        .get_parameters = get_parameters},
};

const StrategyType GENERATION_STRATEGY = {
    .name = "generation",
    .schedule = SCHEDULE(GENERATION_CONTROL_PROPOSER),
    .defaults = {{"surrogate", "rbf-glm"},
                 {"acquisition", "mean"},
                 {"population", "10"},
                 {"initial", "30"}},
    .get_parameters = get_parameters,
    .model_free = &(const StrategyType){"generation", SCHEDULE(MODEL_FREE_GENERATION_PROPOSER),
                                        .get_parameters = get_parameters},
};
