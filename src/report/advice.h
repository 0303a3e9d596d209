// The recommendation and the forecast in sentences, for the report and the terminal alike.
#pragma once

#include "config/config.h"

#include <gasurr/study.h>

// Each gives "" if there is nothing to say, or if memory ran out.

// The recommended point's estimates, and how far they can be trusted; one sentence to a line.
const char *advice_format_estimates(const Config *config, const gasurr_result *result,
                                    Arena *arena);

// Answers the question whether the search is still improving.
const char *advice_format_forecast(const Config *config, const gasurr_result *result, Arena *arena);
const char *advice_format_rare_levels(const Config *config, const gasurr_forecast *forecast,
                                      Arena *arena);

// All of these, one to a line.
const char *advice_format_all(const Config *config, const gasurr_result *result, Arena *arena);

// "similar", "inverse", "unrelated" or "undecided".
const char *advice_get_verdict(const gasurr_similarity *similarity);

// How many done trials have a formula without a value; "" for none.
const char *advice_format_undefined(const Config *config, const gasurr_result *result,
                                    Arena *arena);
