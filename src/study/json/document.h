// The one serialiser behind every JSON text that a front end gets.
#pragma once

#include "base/json_writer.h"
#include "sheet/output_table.h"
#include "study/study.h"

#include <gasurr/write.h>

// Each kind has the member of the same name.
typedef struct {
    enum {
        DOCUMENT_NULL,
        DOCUMENT_TRIAL,
        DOCUMENT_TRIALS,
        DOCUMENT_RESULT,
        DOCUMENT_COMPARISON,
        DOCUMENT_ASKED,
        DOCUMENT_TOLD,
        DOCUMENT_CHECKED,
        DOCUMENT_RANKINGS,
        DOCUMENT_EXPORT,
    } kind;
    union {
        const gasurr_record *trial, *trials;
        const gasurr_result *result;
        const gasurr_comparison *comparison;
        const gasurr_asked *asked;
        const gasurr_told *told;
        const gasurr_checked *checked;
        gasurr_ranking *const *rankings;
        const OutputTable *export; // from export_load_table(), with proposers
    };
    size_t count;                  // of `trials` or `rankings`
    const gasurr_attempt *attempt; // optional, with `checked`
} JsonDocument;

void json_write_document(JsonWriter *writer, const Config *config, JsonDocument document);

// These write the members of an open object.
void document_put_trial(JsonWriter *writer, const Config *config, const gasurr_record *record);
void document_put_told(JsonWriter *writer, const Config *config, const gasurr_told *told);

extern const char *const ROW_EFFECT_KEYS[GASURR_ROW_EFFECTS];
