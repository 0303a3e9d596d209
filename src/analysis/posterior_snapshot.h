// The posterior and the acquisition function of a one-dimensional search, after its first
// observations.
#pragma once

#include "acquisition/analytic.h"
#include "analysis/slice.h"

constexpr size_t MAX_SNAPSHOT_POINTS = 161;

typedef struct {
    const Observations *observations;
    Trainer trainer; // of the scores
    AnalyticAcquisition acquisition;
    SliceGrid grid;
    double *points; // of the grid
} SnapshotSpec;

// Sets `grid` and `points` from `observations`. The grid stays empty unless exactly one variable
// varies, and it is numeric.
[[nodiscard]] gasurr_status posterior_snapshot_init_grid(SnapshotSpec *spec, Arena *arena,
                                                         gasurr_error *error);

// Each array has a value for each point of the grid.
typedef struct {
    double mean[MAX_SNAPSHOT_POINTS], low[MAX_SNAPSHOT_POINTS], high[MAX_SNAPSHOT_POINTS];
    double acquisition[MAX_SNAPSHOT_POINTS]; // scaled to [0, 1]
} PosteriorSnapshot;

[[nodiscard]] gasurr_status posterior_snapshot_compute(PosteriorSnapshot *snapshot,
                                                       const SnapshotSpec *spec,
                                                       size_t observation_count,
                                                       gasurr_error *error);
