#include "sheet/status.h"

#include "base/number.h"
#include "sheet/column.h"
#include "sheet/header.h"
#include "sheet/localized_number.h"

#include <string.h>
#include <strings.h>

static const char *const NAMES[] = {"pending", "done", "failed", "abandoned"};

// The synonyms cover the trial states of Optuna and Ax.
static const struct {
    gasurr_record_state state;
    const char *words[7];
} STATE_NAMES[] = {
    {GASURR_RECORD_DONE, {"done", "complete", "completed", "finished", "ok", "success"}},
    {GASURR_RECORD_PENDING, {"pending", "lost", "running", "waiting", "candidate", "staged"}},

    {GASURR_RECORD_FAILED, {"failed", "fail"}},
    {GASURR_RECORD_ABANDONED, {"abandoned", "pruned", "early_stopped"}},
};

static bool find_state(const char *cell, gasurr_record_state *state) {
    SCRATCH(scratch);
    size_t length;
    const char *text = text_trim(cell, &length);
    const char *folded = (unsigned char)*text >= 0x80 ? text_fold(text, &scratch) : nullptr;
    text = folded ? text_trim(folded, &length) : text; // such as full-width letters
    for (size_t i = 0; length && i < COUNT_OF(STATE_NAMES); i++) {
        for (const char *const *word = STATE_NAMES[i].words; *word; word++) {
            if (strncasecmp(text, *word, length) == 0 && !(*word)[length]) {
                *state = STATE_NAMES[i].state;
                return true;
            }
        }
    }
    return false;
}

gasurr_status status_parse(const char *cell, gasurr_record_state *state, gasurr_error *error) {
    *state = GASURR_RECORD_PENDING;
    return find_state(cell, state) || cell_text_is_blank(cell)
               ? GASURR_OK
               : error_unknown(error, "status", cell, NAMES, COUNT_OF(NAMES));
}

bool status_is_running(const char *cell) {
    return strcasestr(cell, "running");
}

bool status_denies_result(const char *cell) {
    gasurr_record_state state;
    return find_state(cell, &state) && state != GASURR_RECORD_DONE;
}
