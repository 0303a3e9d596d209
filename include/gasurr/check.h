// Validates a config before any budget is spent. Neither function stores a trial.
//
// Their results are valid until the study is closed.
#pragma once

#include <gasurr/study.h>

typedef struct {
    const char *description; // the summary of the config that `gasurr check` prints it
    double points;           // the size of the space; infinite with a continuous real
    bool exact;              // else `points` is an estimate
    const double *middle;    // a valid point near the centre of the space
} gasurr_checked;

// Reports every error in the objective that is detectable without evaluating a point.
GASURR_API gasurr_status gasurr_study_check(gasurr_study *study, gasurr_checked *checked,
                                            gasurr_error *error);

typedef struct {
    gasurr_record trial; // done or failed; pending after gasurr_study_stop()
    double seconds;
    const char *details; // human-readable: the command, its stderr, and the parsed outputs
} gasurr_attempt;

// Evaluates the valid point `x` with the config's objective. A failed trial is not an error.
GASURR_API gasurr_status gasurr_study_try(gasurr_study *study, const double *x,
                                          gasurr_attempt *attempt, gasurr_error *error);
