#include "optimizer/queue.h"

#include <string.h>

typedef struct QueueState {
    double expected_trial_count; // if the caller has added none since the queue was filled
    double due_replicate_count;
    double last_x[];
} QueueState;

static size_t get_entry_length(const ProposalQueue *queue) {
    return sizeof(QueueEntry) / sizeof(double) + queue->history->space->variable_count;
}

gasurr_status proposal_queue_open(ProposalQueue *queue, const History *history, StateStore *store,
                                  gasurr_error *error) {
    State state = state_get_child((State){.store = store}, "queue", 0);
    *queue = (ProposalQueue){history, store, state_get_block(state_get_child(state, "entries", 0)),
                             STATE_GET(state, QueueState, history->space->variable_count)};
    return queue->entries && queue->state ? GASURR_OK : error_no_memory(error);
}

gasurr_status proposal_queue_fill(ProposalQueue *queue, const PointSet *points,
                                  const size_t *proposer_indices, gasurr_error *error) {
    size_t length = get_entry_length(queue);
    if (!state_resize_block(queue->store, queue->entries, points->count * length)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < points->count; i++) {
        QueueEntry *entry = (QueueEntry *)&queue->entries->values[(points->count - 1 - i) * length];
        entry->proposer_index = (double)proposer_indices[i];
        memcpy(entry->x, point_set_get(points, i), points->dimension * sizeof(double));
        for (size_t v = 0; v < points->dimension; v++) {
            TRY(permutation_retain(queue->history->space->variables[v].item_count, entry->x[v],
                                   error));
        }
    }
    queue->state->expected_trial_count = (double)queue->history->trial_count;
    return GASURR_OK;
}

const QueueEntry *proposal_queue_pop(ProposalQueue *queue) {
    const History *history = queue->history;
    if ((double)history->trial_count > queue->state->expected_trial_count) {
        proposal_queue_clear(queue);
    }
    StateBlock *entries = queue->entries;
    while (entries->count >= get_entry_length(queue)) {
        state_truncate_block(queue->store, entries, entries->count - get_entry_length(queue));
        const QueueEntry *entry = (const QueueEntry *)&entries->values[entries->count];
        if (point_set_find(&history->points, entry->x) == SIZE_MAX &&
            space_is_valid_point(history->space, entry->x)) {
            return entry;
        }
    }
    return nullptr;
}

void proposal_queue_clear(ProposalQueue *queue) {
    state_truncate_block(queue->store, queue->entries, 0);
}

const double *proposal_queue_get_replicate(const ProposalQueue *queue) {
    const QueueState *state = queue->state;
    bool is_due = state->due_replicate_count >= 1 &&
                  space_is_valid_point(queue->history->space, state->last_x);
    return is_due ? state->last_x : nullptr;
}

void proposal_queue_record_ask(ProposalQueue *queue, const double *x, size_t replicate_count) {
    QueueState *state = queue->state;
    state->expected_trial_count++;
    state->due_replicate_count =
        (x == state->last_x ? state->due_replicate_count : (double)replicate_count) - 1;
    memmove(state->last_x, x, queue->history->space->variable_count * sizeof *x);
}
