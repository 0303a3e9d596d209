// A study's status and trials, as the commands print them.
#pragma once

#include "cli/cli.h"

// As text or as JSON.
void result_print_status(const Invocation *invocation, const gasurr_result *result);

// One trial, whose `x` must be known.
void result_print_record(const gasurr_plan *plan, const char *title, const gasurr_record *record);

// The count of unused trials, and the better results that are excluded; nothing if there are none.
void result_print_exclusions(FILE *stream, const gasurr_plan *plan, size_t unused_count,
                             const gasurr_exclusions *exclusions);

// How many of the trials replace a failed model's, and why it failed; nothing if there are none.
void result_print_fallbacks(FILE *stream, const gasurr_record *trials, size_t count);

// Each suspected value, and what to do about it; nothing if there are none.
void result_print_outliers(FILE *stream, const gasurr_plan *plan,
                           const gasurr_suspected_outliers *outliers);
