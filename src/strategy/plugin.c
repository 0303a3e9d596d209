#include "strategy/plugin.h"

#include "proposer/offspring.h"
#include "proposer/plugin.h"
#include "proposer/tuning.h"

#include <gasurr/search_plugin.h>

static const OptionSpec OPTIONS[] = {POPULATION_OPTION, {}};

static ScheduleParameters get_parameters(const SearchContext *search) {
    return (ScheduleParameters){
        .initial_size = options_get_size(search->options, "initial", 0),
        .models = {.max_training_points = TUNING.training.bayes_max_points}};
}

static StrategyType *create_type(const gasurr_named_plugin *plugin, bool uses_models,
                                 Arena *arena) {
    const ProposerType *schedule[] = {&INITIAL_DESIGN_PROPOSER,
                                      proposer_wrap_plugin(plugin, uses_models, arena), nullptr};
    StrategyType type = {.name = plugin->name,
                         .schedule = arena_copy(arena, (const void *)schedule, 1, sizeof schedule),
                         .options = OPTIONS,
                         .defaults = {{"population", "20"},
                                      {"initial", "10"},
                                      {"surrogate", "gp"},
                                      {"acquisition", "ei"}},
                         .get_parameters = get_parameters};
    return COPY(arena, &type, 1);
}

const StrategyType *strategy_wrap_plugin(const gasurr_named_plugin *plugin, Arena *arena) {
    StrategyType *type = create_type(plugin, plugin->strategy->uses_surrogate, arena);
    if (type) {
        type->model_free = create_type(plugin, false, arena);
    }
    return type;
}
