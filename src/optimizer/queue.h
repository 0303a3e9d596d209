// The points that wait to be handed out: proposals beyond the last request, and replicates. Both
// are named state, so a resumed study continues with the same points.
#pragma once

#include "base/state.h"
#include "history/history.h"

typedef struct {
    const History *history;
    StateStore *store;
    StateBlock *entries; // of QueueEntry, the next one last
    struct QueueState *state;
} ProposalQueue;

typedef struct {
    double proposer_index;
    double x[];
} QueueEntry;

// Binds the queue to its blocks in the store. Call it again after the store is restored.
[[nodiscard]] gasurr_status proposal_queue_open(ProposalQueue *queue, const History *history,
                                                StateStore *store, gasurr_error *error);

// Replaces the queue's points by these, to be popped in their order.
[[nodiscard]] gasurr_status proposal_queue_fill(ProposalQueue *queue, const PointSet *points,
                                                const size_t *proposer_indices,
                                                gasurr_error *error);

// The next entry that is new and valid. nullptr if there is none, or if the caller has added trials
// since the queue was filled, which makes it stale.
const QueueEntry *proposal_queue_pop(ProposalQueue *queue);

void proposal_queue_clear(ProposalQueue *queue);

// The point of which a replicate is due; nullptr if there is none.
const double *proposal_queue_get_replicate(const ProposalQueue *queue);

// Records that a trial was opened at `x`, which is to have `replicate_count` trials in all.
void proposal_queue_record_ask(ProposalQueue *queue, const double *x, size_t replicate_count);
