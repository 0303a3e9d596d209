// Private functions on gasurr_record.
#pragma once

#include "study/study.h"

static inline bool state_is_open(gasurr_record_state state) {
    return state == GASURR_RECORD_PENDING || state == GASURR_RECORD_LOST;
}

// A deep copy, which outlives the cache.
gasurr_record record_copy(const Config *config, const gasurr_record *record, Arena *arena);

// Hashes of everything that a write can change. They are never stored.
uint64_t record_hash(const Config *config, const gasurr_record *record);
uint64_t record_hash_all(const Config *config, const gasurr_record *records, size_t count);

// Of the candidate list, which a comparison stores in the key of each run.
uint64_t hash_candidates(const Space *space);

typedef struct {
    char text[17];
} HashText;
HashText hash_format(uint64_t hash);

static inline HashText record_format_version(const Config *config, const gasurr_record *record) {
    return hash_format(record_hash(config, record));
}

// Extends `hash` by a text, which may be nullptr.
uint64_t hash_add_text(uint64_t hash, const char *text);
