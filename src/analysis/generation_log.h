// The surrogate's accuracy during a search: for each evaluated generation, the predictions that
// selected it against its true values.
#pragma once

#include "base/arena.h"

// All fields are doubles, so that an array of them is stored as a curve is.
typedef struct {
    double evaluation_count; // of the run, up to the generation's last result
    double point_count;      // of the generation's results
    double rank_correlation; // Spearman's; NaN unless both sides vary
    double rmse;
    double control_fraction;
} GenerationScores;

typedef struct {
    size_t count, capacity;
    GenerationScores *items;
} GenerationLog;

// Appends a generation, computing the two scores that `scores` lacks.
[[nodiscard]] gasurr_status generation_log_append(GenerationLog *log, GenerationScores scores,
                                                  const double *observed, const double *predicted,
                                                  Arena *arena, gasurr_error *error);

// The runs of one strategy.
typedef struct {
    const char *label;
    size_t run_count;
    GenerationLog *runs;
    const char *problem; // its name, in a comparison over several
} StrategyLogs;
