// Restricts a real variable to the values that its placeholders, such as {k:10.3e}, can print.
#pragma once

#include "config/config.h"

// Sets `significant_digits` in the config's problem, and rebuilds its space. An unreadable template
// is left for evaluator_check() to report.
[[nodiscard]] gasurr_status format_grid_apply(Config *config, gasurr_error *error);
