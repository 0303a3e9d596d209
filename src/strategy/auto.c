// The default strategy: Bayesian optimisation with model selection and restarts.
// proposer/meson.build lists its schedule.
#include "proposer/tuning.h"
#include "strategy/strategy.h"

// Even a rough model chooses better than a design does, so the initial design is small.
static ScheduleParameters get_parameters(const SearchContext *search) {
    const FeatureEncoding *encoding = &search->history->encoding;
    size_t size = TUNING.design.max_auto_size;
    if (encoding_count_continuous(encoding) > 0) {
        size = min_size(max_size(encoding->feature_count + 2, TUNING.design.min_auto_size), size);
    }
    if (space_has_candidates(search->history->space) && encoding_count_continuous(encoding) > 0) {
        size = TUNING.design.candidate_auto_size;
    }
    return (ScheduleParameters){.initial_size = options_get_size(search->options, "initial", size),
                                .models = {.max_training_points = TUNING.training.auto_max_points}};
}

#define ADDRESS(type) &(type),

const StrategyType AUTO_STRATEGY = {
    .name = "auto",
    .schedule = (const ProposerType *const[]){EACH_AUTO_PROPOSER(ADDRESS) nullptr},
    .defaults = {{"surrogate", "auto"}, {"acquisition", "ei"}, {"population", "32"}},
    .get_parameters = get_parameters,
    .uses_sources = true,
    .probes_noise = true,
};
