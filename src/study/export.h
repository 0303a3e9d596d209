// Stored trials as a table, including labels and columns since removed from the config.
#pragma once

#include "sheet/output_table.h"
#include "study/sequence.h"

// The last `extra_column_count` columns are left blank and unnamed, for the caller.
[[nodiscard]] gasurr_status export_build_table(const TrialSequence *sequence, StoredTrials trials,
                                               size_t extra_column_count, Arena *arena,
                                               OutputTable *table, gasurr_error *error);

// The same for all stored trials, optionally with a last column of proposers.
[[nodiscard]] gasurr_status export_load_table(const TrialSequence *sequence, bool with_proposers,
                                              Arena *arena, OutputTable *table,
                                              gasurr_error *error);

// Writes the stored trials as CSV.
[[nodiscard]] gasurr_status export_write_csv(const TrialSequence *sequence, FILE *stream,
                                             gasurr_error *error);
