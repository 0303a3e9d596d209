// Random search: the baseline that every other strategy must beat.
#include "proposer/design.h"
#include "strategy/strategy.h"

// Sampling ahead spares most asks the cost of ranking the trials.
constexpr size_t MIN_SAMPLE_COUNT = 32;

static gasurr_status propose(ProposalContext *context, State, gasurr_error *error) {
    return design_add_random_points(context, max_size(context->requested_count, MIN_SAMPLE_COUNT),
                                    error);
}

static const ProposerType RANDOM_PROPOSER = {
    .name = "random", .is_generational = true, .propose = propose};

const StrategyType RANDOM_STRATEGY = {
    .name = "random", .schedule = (const ProposerType *const[]){&RANDOM_PROPOSER, nullptr}};
