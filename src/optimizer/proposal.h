// Prepares the context in which the optimiser's strategy proposes points.
#pragma once

#include "optimizer/handle.h"

// Whether the strategy's models learn from other tasks and fidelities.
bool optimizer_uses_sources(const gasurr_optimizer *self);

// `space` is the optimiser's, or a subspace of it.
[[nodiscard]] gasurr_status optimizer_init_proposal(const gasurr_optimizer *self,
                                                    SearchContext search, const Space *space,
                                                    size_t point_count, ProposalContext *context,
                                                    gasurr_error *error);
