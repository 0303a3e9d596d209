// A strategy decides which points get a true evaluation: it is a schedule of proposers, and their
// defaults.
#pragma once

#include "proposer/schedule.h"

typedef struct StrategyType {
    const char *name;
    Schedule schedule;
    gasurr_option defaults[5]; // end with a null name; a schedule with models needs `surrogate` and
                               // `acquisition`
    ScheduleParameters (*get_parameters)(const SearchContext *search); // optional
    const struct StrategyType *model_free; // optional: runs in its place under `surrogate: none`
    bool uses_sources;                     // its GPs learn from other tasks and fidelities
    bool probes_noise;                     // see optimizer/noise_probe.h
    const OptionSpec *options;             // optional: beside those of its proposers
} StrategyType;

// Every type that meson.build lists. The first is the default.
extern const StrategyType *const STRATEGY_TYPES[];
extern const size_t STRATEGY_TYPE_COUNT;

// The built-in or plugin that `spec` names, or else the default. A plugin's type is allocated from
// `arena`.
[[nodiscard]] gasurr_status strategy_find_type(const gasurr_strategy *spec, Arena *arena,
                                               const StrategyType **type, gasurr_error *error);
