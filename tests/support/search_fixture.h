// The inside of an optimiser, for tests of the layers below its public functions.
#pragma once

#include "optimizer/handle.h"
#include "support/optimizer_fixture.h"

// A proposal of `count` points on the optimiser's trials and state.
static inline ProposalContext begin_proposal(gasurr_optimizer *optimizer, size_t count,
                                             Arena *arena) {
    ProposalContext context = {.search = optimizer_get_search_context(optimizer, arena),
                               .parameters.models.max_training_points = 100,
                               .requested_count = count};
    context.search.state.store = optimizer->state;
    assert_ok(proposal_init(&context, nullptr));
    return context;
}
