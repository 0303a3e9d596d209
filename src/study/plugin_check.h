// Runs the conformance checks on the plugins of a config.
#pragma once

#include "config/config.h"

// Appends a line for each strategy with plugins to `*description`.
[[nodiscard]] gasurr_status plugin_check_config(const Config *config, const char **description,
                                                Arena *arena, gasurr_error *error);
