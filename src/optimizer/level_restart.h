// Multi-start search of a cheap fidelity level. Once the level has stagnated, the strategy starts
// again from a new design and without the earlier results, which would lead it to the same basin.
#pragma once

#include "history/view.h"
#include "model/search_context.h"

// `search` is in the level's view, which `entries` made of `history`. While a restart lasts, this
// replaces its view, seed and state, and overwrites `entries`.
[[nodiscard]] gasurr_status level_restart_apply(SearchContext *search, const History *history,
                                                ViewEntry *entries, size_t level, bool *is_restart,
                                                gasurr_error *error);
