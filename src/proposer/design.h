// Points that are chosen without a model. Each function adds points until `total` are proposed.
#pragma once

#include "proposer/proposer.h"

// Uniform random points. Falls short when the space is exhausted, and then sets
// `context->is_exhausted`; or when its last points are too rare to find.
[[nodiscard]] gasurr_status design_add_random_points(ProposalContext *context, size_t total,
                                                     gasurr_error *error);

// Greedy maximin: points far from all that were tried or proposed.
[[nodiscard]] gasurr_status design_add_maximin_points(ProposalContext *context, size_t total,
                                                      gasurr_error *error);
