// What an interactive profiler needs: valid moves of a point, and its probability of feasibility.
#pragma once

#include "analysis/perturbation.h"
#include "model/predictive_set.h"

// A permutation has no axis to move along, and a variable with a role stays at its target value.
static inline bool profile_is_adjustable(const Variable *variable) {
    return !variable->item_count && !variable->role;
}

// Moves the valid point `x` towards `change`, and keeps it valid. A number stops at the boundary of
// the feasible region; for a label, other variables may change. `*notice` then gives the
// constraint, and is otherwise nullptr.
[[nodiscard]] gasurr_status profile_move_point(const Space *space, Perturbation change, double *x,
                                               const char **notice, Arena *arena,
                                               gasurr_error *error);

// The probability that the true value at `x` meets the output's constraints; NaN without a model.
[[nodiscard]] gasurr_status profile_compute_feasibility(const PredictiveOutput *output,
                                                        const double *x, double *probability,
                                                        gasurr_error *error);
