// Offspring of the best trials, chosen without a model.
#pragma once

#include "proposer/proposer.h"

// The size of a GA's population. Each strategy has its own default.
#define POPULATION_OPTION {"population", OPTION_INTEGER, .min = 2, .max = 10'000}

static inline size_t proposal_get_population(const ProposalContext *context) {
    return options_get_size(context->search.options, "population", 0);
}

// Adds offspring of the population until `total` points are proposed, or no new one is found.
[[nodiscard]] gasurr_status offspring_add_points(ProposalContext *context, size_t total,
                                                 gasurr_error *error);
