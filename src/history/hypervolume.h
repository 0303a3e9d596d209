// Hypervolume: the volume that a set of objective vectors dominates, above a reference point.
#pragma once

#include "history/pareto.h"

typedef struct {
    ObjectiveVector low, high; // `high` may be infinite
} Box;

// The non-dominated region above the reference point, as disjoint boxes.
typedef struct {
    Arena *arena;
    size_t objective_count;
    size_t box_count, box_capacity;
    Box *boxes;
    double hypervolume; // of the points added
} BoxDecomposition;

[[nodiscard]] gasurr_status box_decomposition_init(BoxDecomposition *decomposition,
                                                   size_t objective_count,
                                                   ObjectiveVector reference, Arena *arena,
                                                   gasurr_error *error);

// Removes the region that `point` dominates. Adding points in the order of
// pareto_compare_lexicographic() gives the fewest boxes.
[[nodiscard]] gasurr_status box_decomposition_add_point(BoxDecomposition *decomposition,
                                                        ObjectiveVector point, gasurr_error *error);
