// Runs a schedule: proposers in order of priority, of which the first that is due takes each turn.
#pragma once

#include "proposer/list.h"
#include "proposer/proposer.h"

#define DECLARE_PROPOSER(type) extern const ProposerType type;
EACH_AUTO_PROPOSER(DECLARE_PROPOSER)
extern const ProposerType BAYES_PROPOSER, OFFSPRING_PROPOSER, RESTARTING_TRUST_REGION_PROPOSER,
    INDIVIDUAL_CONTROL_PROPOSER, GENERATION_CONTROL_PROPOSER;

// Ends with nullptr, whose index stands for the random points that complete a request.
typedef const ProposerType *const *Schedule;

bool schedule_uses_models(Schedule schedule);

static inline const char *schedule_get_proposer_name(Schedule schedule, size_t index) {
    return schedule[index] ? schedule[index]->name : "random";
}

// Proposes at least `context->requested_count` points, if the space has so many. Writes an array
// with the index of each point's proposer.
[[nodiscard]] gasurr_status schedule_run(Schedule schedule, ProposalContext *context,
                                         size_t **proposer_indices, gasurr_error *error);
