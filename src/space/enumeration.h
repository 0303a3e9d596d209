// Enumerates a space by backtracking, pruned by its mixtures and linear constraints.
#pragma once

#include "space/space.h"

typedef struct {
    const Space *space;
    bool (*visit)(void *user, const double *x); // gets each valid point; false ends the search
    void *user;
    double max_operations; // the budget, in terms evaluated
    bool is_complete;      // output: every valid point was visited
} Enumeration;

[[nodiscard]] gasurr_status enumeration_run(Enumeration *enumeration, gasurr_error *error);
