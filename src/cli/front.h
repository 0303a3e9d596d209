// The Pareto front, as `run` and `status` print it.
#pragma once

#include "cli/cli.h"

// A table with a row for each trial: its objectives, then its variables.
void front_print_table(const gasurr_plan *plan, const gasurr_result *result);
