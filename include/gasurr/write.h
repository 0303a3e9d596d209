// Writes a function's result as one line of JSON, as its command does with --json.
//
// None of these invalidates its arguments. The caller checks the stream for errors.
#pragma once

#include <gasurr/check.h>
#include <gasurr/lab.h>
#include <gasurr/model.h>

GASURR_API void gasurr_write_result(const gasurr_study *study, const gasurr_result *result,
                                    FILE *stream);
GASURR_API void gasurr_write_comparison(const gasurr_study *study,
                                        const gasurr_comparison *comparison, FILE *stream);
GASURR_API void gasurr_write_asked(const gasurr_study *study, const gasurr_asked *asked,
                                   FILE *stream);
GASURR_API void gasurr_write_told(const gasurr_study *study, const gasurr_told *told, FILE *stream);

// `attempt` may be NULL.
GASURR_API void gasurr_write_checked(const gasurr_study *study, const gasurr_checked *checked,
                                     const gasurr_attempt *attempt, FILE *stream);

// From one ranking for each objective.
GASURR_API void gasurr_write_rankings(size_t count, gasurr_ranking *const *rankings, FILE *stream);
