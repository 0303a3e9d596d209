// Translates the results at lower fidelities into predictions of the target's, so that a search of
// a cheap level corrects for its bias.
#pragma once

#include "model/search_context.h"
#include "surrogate/gp/source_weights.h"

typedef struct {
    double *outputs; // of each trial of the whole history; only those of lower levels change
    Similarity similarities[MAX_LOWER_LEVELS]; // the mean over the objectives
} Imputation;

// `search` is in the target's view of `history`, and has been initialised.
[[nodiscard]] gasurr_status imputation_compute(Imputation *imputation, const SearchContext *search,
                                               const History *history, gasurr_error *error);
