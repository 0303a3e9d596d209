// Variables with a role. The search sees each as a constant at its target value, and the models
// have no feature for it. The results at other values form sources, one for each combination.
#pragma once

#include "space/space.h"

// Validates the roles, and fixes their domains. `invalid_index` is as in space_init().
[[nodiscard]] gasurr_status roles_init(Space *space, const gasurr_problem *problem, Arena *arena,
                                       size_t *invalid_index, gasurr_error *error);

// Whether every variable with a role has its target value.
bool roles_is_target(const Space *space, const double *x);

// Whether every task variable has its target value.
bool roles_is_target_task(const Space *space, const double *x);

// The index of the value in `space->fidelity` that is nearest to that of `x`; their count at the
// target fidelity.
size_t roles_find_level(const Space *space, const double *x);

// Writes a point that is equal for all points of one source. Variables without a role are NaN.
void roles_write_source_key(const Space *space, const double *x, double *key);

// Names the source of `x`, as in "substrate A, mesh 2". nullptr if memory ran out.
const char *roles_format_source(const Space *space, const double *x, Arena *arena);
