// Balances the levels of a design's discrete variables, by coordinate exchange.
#pragma once

#include "proposer/proposer.h"

// Whether some variable has labels, listed values or few levels, and is not part of a mixture.
bool balance_has_factors(const Space *space);

// Changes the levels of `count` valid points, so that with all tried and proposed points they
// balance first each variable's levels and then pairs of levels, and spread over descriptors.
[[nodiscard]] gasurr_status balance_optimize_points(ProposalContext *context, size_t count,
                                                    double *points, gasurr_error *error);
