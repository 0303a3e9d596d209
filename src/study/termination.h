// Why a run ended.
#pragma once

typedef enum {
    TERMINATION_NONE, // there was no run, or it is running or was killed
    TERMINATION_BUDGET,
    TERMINATION_COST_BUDGET,
    TERMINATION_TARGET,
    TERMINATION_MAX_TIME,
    TERMINATION_NO_IMPROVEMENT, // the config's `patience`
    TERMINATION_EXHAUSTED,
    TERMINATION_FAILURES,
    TERMINATION_INTERRUPTED,
} TerminationReason;

// The string in the store and in the public `stopped` fields; nullptr for TERMINATION_NONE.
const char *termination_get_name(TerminationReason reason);

// TERMINATION_NONE for nullptr or an unknown name.
TerminationReason termination_parse_name(const char *name);
