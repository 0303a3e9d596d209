// What individual-based and generation-based evolution control share.
#pragma once

#include "proposer/local_search.h"

typedef struct {
    size_t population_size, offspring_count; // of the first generation on the surrogate
    size_t generation_count;                 // further ones
    size_t local_offspring_count;            // for the local search
    double control_fraction;                 // only recorded
    size_t total;                            // of points to propose
} EvolutionControlPlan;

// The matched controls: the same proposers, run without an acquisition context.
extern const ProposerType MODEL_FREE_INDIVIDUAL_PROPOSER, MODEL_FREE_GENERATION_PROPOSER;

static inline bool evolution_control_has_parents(const ProposalContext *context) {
    return context->search.ranked.count > 0;
}

// After the local search, evolves the offspring of the best trials on the acquisition. Proposes the
// best of all that were scored, then representatives of other niches. Without models all offspring
// have equal scores.
[[nodiscard]] gasurr_status
evolution_control_propose(ProposalContext *context, EvolutionControlPlan plan, gasurr_error *error);
