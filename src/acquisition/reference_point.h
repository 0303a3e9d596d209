// Chooses the reference point from which EHVI measures hypervolume.
#pragma once

#include "history/pareto.h"

typedef struct {
    ObjectiveVector point;
    ObjectiveVector units; // the extent of the Pareto front
} ReferencePoint;

// It lies just beyond the nadir of the front, to fill the front in; or, with `use_global_nadir`,
// beyond that of all `vectors`, to extend it. `vectors` has capacity for at least one.
[[nodiscard]] gasurr_status reference_point_select(ReferencePoint *reference, size_t count,
                                                   const ObjectiveVector *vectors,
                                                   bool use_global_nadir,
                                                   const ObjectiveVector *min_ranges,
                                                   gasurr_error *error);
