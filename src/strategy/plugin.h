// A strategy plugin as a StrategyType: an initial design, then the plugin's points.
#pragma once

#include "strategy/strategy.h"

// The type refers to `plugin`. Check the arena afterwards.
const StrategyType *strategy_wrap_plugin(const gasurr_named_plugin *plugin, Arena *arena);
