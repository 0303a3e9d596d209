// Reads the outputs of a command that exited with 0, unless a full disk may have truncated them.
#pragma once

#include "evaluate/attempt.h"
#include "evaluate/output_parser.h"

// Finishes the job as done or failed, or as lost if one of its output files is suspect.
[[nodiscard]] gasurr_status attempt_read_outputs(const Evaluator *evaluator, Job *job,
                                                 const Attempt *attempt, const OutputParser *parser,
                                                 int directory_fd, Text *log, gasurr_error *error);
