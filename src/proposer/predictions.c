#include "proposer/predictions.h"

#include <string.h>

typedef struct {
    TrialPrediction prediction;
    double x[];
} PredictionEntry;

static size_t get_entry_length(const Space *space) {
    return sizeof(PredictionEntry) / sizeof(double) + space->variable_count;
}

static PredictionEntry *get_entry(const StateBlock *block, size_t offset) {
    return (PredictionEntry *)&block->values[offset];
}

static State get_node(StateStore *store) {
    return state_get_child((State){.store = store}, "predictions", 0);
}

// One batch may take the rest of a generation and the start of the next, so that one is kept.
static void remove_older_generation(StateStore *store, StateBlock *block, size_t length) {
    size_t offset = 0;
    while (offset + length <= block->count &&
           get_entry(block, offset)->prediction.generation_id !=
               get_entry(block, block->count - length)->prediction.generation_id) {
        offset += length;
    }
    if (offset > 0) {
        memmove(block->values, &block->values[offset], (block->count - offset) * sizeof(double));
        state_truncate_block(store, block, block->count - offset);
    }
}

gasurr_status predictions_record(const ProposalContext *context, size_t first, const double *values,
                                 double control_fraction, gasurr_error *error) {
    const SearchContext *search = &context->search;
    StateStore *store = search->state.store;
    StateBlock *block = state_get_block(get_node(store));
    if (!block) {
        return error_no_memory(error);
    }
    size_t length = get_entry_length(search->history->space);
    remove_older_generation(store, block, length);
    size_t offset = block->count;
    if (!state_resize_block(store, block, offset + (context->proposed.count - first) * length)) {
        return error_no_memory(error);
    }
    for (size_t i = first; i < context->proposed.count; i++, offset += length) {
        PredictionEntry *entry = get_entry(block, offset);
        entry->prediction =
            (TrialPrediction){(double)search->history->trial_count, values[i], control_fraction};
        memcpy(entry->x, point_set_get(&context->proposed, i),
               context->proposed.dimension * sizeof(double));
    }
    return GASURR_OK;
}

TrialPrediction predictions_find(StateStore *store, const Space *space, const double *x) {
    const StateBlock *block = store->first; // state_get_block() would create it
    while (block && block->key != get_node(store).key) {
        block = block->next;
    }
    size_t length = get_entry_length(space);
    for (size_t end = block ? block->count : 0; block && end >= length; end -= length) {
        const PredictionEntry *entry = get_entry(block, end - length);
        if (memcmp(entry->x, x, space->variable_count * sizeof *x) == 0) {
            return entry->prediction;
        }
    }
    return (TrialPrediction){};
}
