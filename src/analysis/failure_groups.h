// Groups failed trials by their reason.
#pragma once

#include "base/arena.h"

typedef struct {
    size_t count;
    const size_t *indices; // into `reasons`, ascending
} FailureGroup;

// `reasons` has a text for each failed trial and nullptr for any other. Reasons that differ only in
// numbers after their first colon form one group. The largest group comes first.
[[nodiscard]] gasurr_status failure_groups_compute(size_t trial_count, const char *const *reasons,
                                                   Arena *arena, FailureGroup **groups,
                                                   size_t *group_count, gasurr_error *error);
