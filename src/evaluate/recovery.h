// Reads what a killed runner's command or worker has left of a trial. It starts and changes
// nothing, and does not depend on the config's objective being the one that ran.
#pragma once

#include "evaluate/evaluator.h"

// The outcome is OUTCOME_NONE if the trial may still be running, and OUTCOME_LOST if nothing is
// left. `arena` owns its pointers. `*end_time` is the Unix time at which a finished trial ended.
[[nodiscard]] gasurr_status recovery_read_outcome(const Config *config, const char *study_directory,
                                                  size_t number, const gasurr_record *record,
                                                  Arena *arena, Outcome *outcome, double *end_time,
                                                  gasurr_error *error);
