#include "study/termination.h"

#include "base/number.h"

#include <string.h>

static const char *const NAMES[] = {
    [TERMINATION_BUDGET] = "budget",           [TERMINATION_TARGET] = "target",
    [TERMINATION_MAX_TIME] = "max_time",       [TERMINATION_NO_IMPROVEMENT] = "patience",
    [TERMINATION_EXHAUSTED] = "exhausted",     [TERMINATION_FAILURES] = "failures",
    [TERMINATION_COST_BUDGET] = "cost_budget", [TERMINATION_INTERRUPTED] = "interrupted",
};

const char *termination_get_name(TerminationReason reason) {
    return NAMES[reason];
}

TerminationReason termination_parse_name(const char *name) {
    for (size_t i = TERMINATION_NONE + 1; name && i < COUNT_OF(NAMES); i++) {
        if (strcmp(name, NAMES[i]) == 0) {
            return (TerminationReason)i;
        }
    }
    return TERMINATION_NONE;
}
