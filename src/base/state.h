// Named state: what a component keeps from one ask to the next, and a store saves with the trials.
//
// State is a tree of names whose leaves are blocks of doubles. A block is created, zeroed, on first
// use, so no component declares a size or computes an offset.
#pragma once

#include "base/arena.h"

#include <stdint.h>

typedef struct StateBlock {
    struct StateBlock *next;
    uint64_t key;
    size_t count, capacity;
    double *values;
} StateBlock;

// Initialise as {.arena = arena}.
typedef struct {
    Arena *arena;
    uint64_t fingerprint; // of the problem and strategy for which the state is valid
    StateBlock *first;
    size_t value_count; // of the serialised blocks
    double *serialized;
    size_t serialized_capacity;
} StateStore;

// A node of the tree. The root is {.store = store}.
typedef struct {
    StateStore *store;
    uint64_t key;
} State;

State state_get_child(State parent, const char *name, size_t index);

// The node's block as a struct of doubles, whose flexible array member has `array_length` items.
// nullptr if memory ran out.
#define STATE_GET(state, type, array_length)                                                       \
    ((type *)state_get_values(state, sizeof(type) / sizeof(double) + (array_length)))
[[nodiscard]] double *state_get_values(State state, size_t count);

// The node's block as a list of varying length. nullptr or false if memory ran out.
[[nodiscard]] StateBlock *state_get_block(State state);
[[nodiscard]] bool state_resize_block(StateStore *store, StateBlock *block, size_t count);

static inline void state_truncate_block(StateStore *store, StateBlock *block, size_t count) {
    store->value_count -= block->count - count;
    block->count = count;
}

// All blocks and a checksum, in one array that is valid until the state changes.
const double *state_serialize(StateStore *store, size_t *count);

// Replaces all blocks. GASURR_INVALID, with the store unchanged, unless `values` come from
// state_serialize() of a store with the same fingerprint.
[[nodiscard]] gasurr_status state_deserialize(StateStore *store, const double *values, size_t count,
                                              gasurr_error *error);
