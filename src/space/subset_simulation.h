// Diagnosis after a space_init_chains() that found no valid point.
#pragma once

#include "space/space.h"

// Marks the constraints that conflict in `space->conflicting`, and describes them.
[[nodiscard]] gasurr_status space_report_conflict(const Space *space, size_t *invalid_index,
                                                  gasurr_error *error);
