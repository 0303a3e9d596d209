#include "study/record.h"

#include "space/candidates.h"
#include "study/codec.h"
#include "system/clock.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

gasurr_fallbacks gasurr_count_fallbacks(const gasurr_record *trials, size_t count) {
    gasurr_fallbacks fallbacks = {};
    size_t length = strlen(GASURR_FALLBACK_PROPOSER);
    for (size_t i = 0; i < count; i++) {
        const char *proposer = trials[i].proposer;
        if (proposer && strncmp(proposer, GASURR_FALLBACK_PROPOSER, length) == 0) {
            fallbacks = (gasurr_fallbacks){fallbacks.count + 1, proposer + length};
        }
    }
    return fallbacks;
}

bool gasurr_record_is_open(const gasurr_record *record) {
    return state_is_open(record->state);
}

double gasurr_record_age(const gasurr_record *record) {
    return fmax(0, round(clock_get_unix_time() - record->opened));
}

gasurr_record record_copy(const Config *config, const gasurr_record *record, Arena *arena) {
    gasurr_record copy = *record;
    copy.x = record->x ? COPY(arena, record->x, config->space.variable_count) : nullptr;
    copy.outputs = COPY(arena, record->outputs, config->outputs.count);
    copy.noise_sds =
        record->noise_sds ? COPY(arena, record->noise_sds, config->outputs.count) : nullptr;
    copy.texts = codec_copy_texts(&config->outputs, record->texts, arena);
    copy.reason = arena_strdup(arena, record->reason);
    copy.note = arena_strdup(arena, record->note);
    copy.proposer = arena_strdup(arena, record->proposer);
    return copy;
}

uint64_t hash_add_text(uint64_t hash, const char *text) {
    for (; text && *text; text++) {
        hash = mix_bits(hash ^ (unsigned char)*text);
    }
    return mix_bits(hash + 1);
}

static uint64_t hash_add_numbers(uint64_t hash, const double *numbers, size_t count) {
    for (size_t i = 0; numbers && i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = mix_bits(hash ^ (isnan(numbers[i]) ? UINT64_MAX : bits));
    }
    return mix_bits(hash + 1);
}

uint64_t record_hash(const Config *config, const gasurr_record *record) {
    uint64_t hash = hash_add_text(record->state, record->id);
    hash = hash_add_numbers(hash, record->x, config->space.variable_count);
    hash = hash_add_numbers(hash, record->outputs, config->outputs.count);
    hash = hash_add_numbers(hash, record->noise_sds, config->outputs.count);
    for (size_t o = 0; record->texts && o < config->outputs.count; o++) {
        hash = hash_add_text(hash, record->texts[o]);
    }
    return hash_add_text(hash_add_text(hash, record->reason), record->note);
}

uint64_t record_hash_all(const Config *config, const gasurr_record *records, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = mix_bits(hash ^ record_hash(config, &records[i]));
    }
    return hash;
}

uint64_t hash_candidates(const Space *space) {
    const CandidateList *list = space->candidates;
    return hash_add_numbers(0, list->points, list->row_count * list->dimension);
}

HashText hash_format(uint64_t hash) {
    HashText formatted;
    snprintf(formatted.text, sizeof formatted.text, "%016" PRIx64, hash);
    return formatted;
}
