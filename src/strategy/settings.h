// Validates a gasurr_strategy against the options that its components declare, and adds defaults.
#pragma once

#include "strategy/strategy.h"

typedef struct {
    const StrategyType *type;
    const Options *options; // those that were given; their parent holds the defaults
    Options effective;      // all that affect the search, defaults included
    Options ineffective;    // given, but unused by the search; each value says what would use it
    gasurr_strategy spec;   // its name and the available plugins alone
} Strategy;

// The result refers to the arena and the plugins' tables alone. On GASURR_INVALID, `*invalid_key`
// (if not nullptr) is the invalid key.
[[nodiscard]] gasurr_status strategy_resolve(Strategy *strategy, const gasurr_strategy *spec,
                                             Arena *arena, const char **invalid_key,
                                             gasurr_error *error);

// The name of the strategy that runs: the default if `spec` has none.
static inline const char *strategy_get_name(const gasurr_strategy *spec) {
    return spec->name ? spec->name : STRATEGY_TYPES[0]->name;
}

typedef enum {
    OPTIONS_GIVEN = 1,
    OPTIONS_EFFECTIVE = 2,
    OPTIONS_GIVEN_EFFECTIVE = 3
} OptionSelection;

// A valid `spec` as text, such as "generation surrogate=gp population=20". nullptr if memory ran
// out.
[[nodiscard]] char *strategy_format(const gasurr_strategy *spec, OptionSelection selection,
                                    Arena *arena);

// Whether `spec` selects a strategy plugin or a surrogate plugin.
bool strategy_has_plugin(const gasurr_strategy *spec);

// The versions of the plugins that a valid `spec` selects; "" if there are none. nullptr if memory
// ran out.
[[nodiscard]] const char *strategy_format_versions(const gasurr_strategy *spec, Arena *arena);
