// Chooses the fidelity of each point. The strategy searches each level in a view of its own, where
// results are imputed to the target, and the proposal with the most improvement for its cost wins.
#pragma once

#include "optimizer/handle.h"

bool fidelity_has_choice(const gasurr_optimizer *optimizer);

// As schedule_run(), given the context of the target's view.
[[nodiscard]] gasurr_status fidelity_propose(const gasurr_optimizer *optimizer,
                                             ProposalContext *context, size_t **proposer_indices,
                                             gasurr_error *error);
