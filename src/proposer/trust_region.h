// A trust-region search on a local GP with a learnt metric. It converges where a global model
// stalls: in narrow, rotated or curved valleys, and to many digits.
#pragma once

#include "proposer/proposer.h"

// Whether the problem and its results so far allow a trust region.
bool trust_region_is_applicable(const ProposalContext *context);

// The fraction of the points that it gets in `auto`, until it has converged.
double trust_region_compute_fraction(const SearchContext *search, size_t requested_count);
