// Chooses the values of the per_batch variables, which a whole batch shares.
#pragma once

#include "proposer/schedule.h"

// Writes the subspace that suits `context->requested_count` new points best, or leaves `*subspace`
// unchanged if there is no new point. It changes the context's state, so pass a copy.
[[nodiscard]] gasurr_status per_batch_select_subspace(ProposalContext *context, Schedule schedule,
                                                      Space *subspace, gasurr_error *error);

// The subspace with the values of the valid point `x`.
[[nodiscard]] gasurr_status per_batch_build_subspace(const Space *space, const double *x,
                                                     Space *subspace, Arena *arena,
                                                     gasurr_error *error);
