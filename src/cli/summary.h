// The chart and report that follow `run`, `compare` and `fit`. A report that cannot be written
// is only a warning: the results are stored and printed by then.
#pragma once

#include "cli/cli.h"

// Each takes what the last call on the study returned.
void summary_write_run(const Invocation *invocation, const gasurr_result *result);
void summary_write_comparison(const Invocation *invocation, const gasurr_comparison *comparison);
void summary_write_fit(const Invocation *invocation, size_t count, gasurr_ranking *const *rankings);
