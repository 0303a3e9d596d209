// Turns the curves of a comparison into its result.
#pragma once

#include "analysis/comparison.h"
#include "config/config.h"

// From one Curves for each entry of the problem. An entry without runs gets no standing.
[[nodiscard]] gasurr_status standings_summarize_problem(const Config *problem, const Curves *curves,
                                                        gasurr_comparison *result, Arena *arena,
                                                        gasurr_error *error);

// Ranks the entries that cover every problem, and averages over the problems if the config lists
// them. Call it when every problem is summarised.
[[nodiscard]] gasurr_status standings_rank_entries(const Config *config,
                                                   gasurr_comparison *comparison, Arena *arena,
                                                   gasurr_error *error);
