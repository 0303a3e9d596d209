// The words of a status column, including those that other optimisers export.
#pragma once

#include "base/error.h"

#include <gasurr/study.h>

// A blank gives GASURR_RECORD_PENDING. Letter case and surrounding spaces do not matter.
[[nodiscard]] gasurr_status status_parse(const char *cell, gasurr_record_state *state,
                                         gasurr_error *error);

// Whether the cell is a status that rules out a result, such as failed or pending.
bool status_denies_result(const char *cell);

// Such a row is open, and its values are not final.
bool status_is_running(const char *cell);

static inline bool status_is_failed_or_abandoned(gasurr_record_state state) {
    return state == GASURR_RECORD_FAILED || state == GASURR_RECORD_ABANDONED;
}
