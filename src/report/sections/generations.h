// The surrogate's accuracy in each generation of a search, and the control fraction.
#pragma once

#include "analysis/generation_log.h"
#include "history/outputs.h"
#include "report/html.h"

// Writes nothing if all the logs are empty. `heading` is the tag of its heading, and `file_suffix`
// distinguishes its plots.
[[nodiscard]] gasurr_status section_write_generations(Html *page, const Outputs *outputs,
                                                      size_t count, const StrategyLogs *strategies,
                                                      const char *heading, const char *file_suffix,
                                                      gasurr_error *error);
