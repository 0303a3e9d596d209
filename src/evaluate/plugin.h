// Loads the shared library of a plugin objective.
#pragma once

#include "config/config.h"

#include <gasurr/plugin.h>

// The library stays loaded, because a cancelled call may still be running in it.
[[nodiscard]] gasurr_status plugin_load(const Objective *objective, gasurr_plugin_info *function,
                                        gasurr_error *error);
