// The generation log of a sequence of trials, and generations.csv.
#pragma once

#include "analysis/generation_log.h"
#include "study/sequence.h"

// The log is empty unless a surrogate selected generations. The sequence was refreshed.
[[nodiscard]] gasurr_status generations_compute_log(const TrialSequence *sequence,
                                                    GenerationLog *log, Arena *arena,
                                                    gasurr_error *error);

// For a run whose trials are not stored. `key` is that of its curve; an unknown one gives an empty
// log.
[[nodiscard]] gasurr_status generations_store_log(Store *store, const char *key,
                                                  const GenerationLog *log, gasurr_error *error);
[[nodiscard]] gasurr_status generations_load_log(Store *store, const char *key, GenerationLog *log,
                                                 Arena *arena, gasurr_error *error);

// Writes generations.csv, unless `directory` is nullptr or all the logs are empty.
[[nodiscard]] gasurr_status generations_write_file(const char *directory, size_t count,
                                                   const StrategyLogs *strategies,
                                                   gasurr_error *error);
