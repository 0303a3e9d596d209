#include "base/state.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

// A serialised block starts with its key and its length.
constexpr size_t HEADER_LENGTH = 2;

// Keys and checksums have 52 bits, so that a double holds them exactly.
static uint64_t combine_hash(uint64_t hash, uint64_t value) {
    return mix_bits(mix_bits(hash + 1) ^ value) >> 12;
}

State state_get_child(State parent, const char *name, size_t index) {
    parent.key = combine_hash(parent.key, index);
    for (; *name; name++) {
        parent.key = combine_hash(parent.key, (unsigned char)*name);
    }
    return parent;
}

// Reserving here, with one more value for the checksum, lets state_serialize() never fail.
static bool set_value_count(StateStore *store, size_t count) {
    bool reserved = RESERVE(store->arena, store->serialized, store->serialized_capacity, count + 1);
    store->value_count = reserved ? count : store->value_count;
    return reserved;
}

StateBlock *state_get_block(State state) {
    StateStore *store = state.store;
    StateBlock **link = &store->first;
    while (*link && (*link)->key != state.key) {
        link = &(*link)->next;
    }
    StateBlock *block = *link ? nullptr : NEW(store->arena, StateBlock, 1);
    if (block && set_value_count(store, store->value_count + HEADER_LENGTH)) {
        block->key = state.key;
        *link = block;
    }
    return *link;
}

bool state_resize_block(StateStore *store, StateBlock *block, size_t count) {
    if (!RESERVE(store->arena, block->values, block->capacity, count + 1) ||
        !set_value_count(store, store->value_count - block->count + count)) {
        return false;
    }
    block->count = count;
    return true;
}

double *state_get_values(State state, size_t count) {
    StateBlock *block = state_get_block(state);
    if (block && block->values && block->count == count) {
        return block->values;
    }
    bool resized = block && state_resize_block(state.store, block, count);
    return resized ? memset(block->values, 0, count * sizeof(double)) : nullptr;
}

static double compute_checksum(const StateStore *store, const double *values, size_t count) {
    uint64_t hash = store->fingerprint;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], isnan(values[i]) ? 0 : sizeof bits); // NaN payloads vary
        hash = combine_hash(hash, bits);
    }
    return (double)hash;
}

const double *state_serialize(StateStore *store, size_t *count) {
    *count = 0;
    for (const StateBlock *block = store->first; block; block = block->next) {
        store->serialized[(*count)++] = (double)block->key;
        store->serialized[(*count)++] = (double)block->count;
        for (size_t i = 0; i < block->count; i++) {
            store->serialized[(*count)++] = block->values[i];
        }
    }
    if (*count > 0) {
        store->serialized[*count] = compute_checksum(store, store->serialized, *count);
        ++*count;
    }
    return store->serialized;
}

gasurr_status state_deserialize(StateStore *store, const double *values, size_t count,
                                gasurr_error *error) {
    if (count > 0 && values[count - 1] != compute_checksum(store, values, count - 1)) {
        return error_invalid(error,
                             "the state of %zu values has a wrong checksum; expected the state of "
                             "an optimiser with the same problem and strategy",
                             count);
    }
    StateStore restored = {.arena = store->arena, .fingerprint = store->fingerprint};
    for (size_t i = 0; i + HEADER_LENGTH < count; i += HEADER_LENGTH + (size_t)values[i + 1]) {
        size_t length = (size_t)values[i + 1];
        double *block = state_get_values((State){.store = &restored, (uint64_t)values[i]}, length);
        if (!block) {
            return error_no_memory(error);
        }
        memcpy(block, &values[i + HEADER_LENGTH], length * sizeof *block);
    }
    *store = restored;
    return GASURR_OK;
}
