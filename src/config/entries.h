// What a comparison derives from its entries' settings.
#pragma once

#include "config/config.h"

// Gives a label to each entry that has none, and finds the matched controls.
[[nodiscard]] gasurr_status entries_complete(size_t count, StrategyConfig *configs, Arena *arena,
                                             gasurr_error *error);
