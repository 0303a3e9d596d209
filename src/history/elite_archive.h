// A bounded archive of the best points, so that a search costs no more in a long study than in a
// short one.
#pragma once

#include "history/trial.h"

typedef struct {
    const Outputs *outputs;
    size_t max_size; // optional: the points to keep, if more than the default
    Trials trials;   // the owner reserves capacity for each trial that it adds
    size_t capacity;
    size_t survivor_count; // trials after the last pruning
} EliteArchive;

// The trial must be done.
void elite_archive_add_trial(EliteArchive *archive, const Trial *trial);

// One trial for each archived point, best first: feasible points by the mean fitness of their
// replicates, then infeasible ones by their violation, and last those outside the space. With
// several objectives, the fitness is that of NSGA-II.
[[nodiscard]] gasurr_status elite_archive_rank_trials(const EliteArchive *archive, Trials *ranked,
                                                      Arena *arena, gasurr_error *error);
