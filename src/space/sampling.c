// Produces valid points, by sampling or by repair.
#include "space/candidates.h"
#include "space/equality.h"
#include "space/mcmc.h"
#include "space/projection.h"

#include <math.h>
#include <string.h>

// From this feasible fraction, rejection sampling costs less than MCMC.
constexpr double MIN_REJECTION_SAMPLING_RATE = 0.03;
constexpr size_t MAX_REJECTION_DRAWS = 200;

void space_sample(const Space *space, Random *random, double *x) {
    if (space->candidates) {
        size_t index = random_index(random, space->candidates->row_count);
        memcpy(x, candidates_get_point(space->candidates, index),
               space->variable_count * sizeof *x);
        return;
    }
    for (size_t i = 0;
         i < MAX_REJECTION_DRAWS &&
         (space->is_simple || space->chains.feasible_fraction >= MIN_REJECTION_SAMPLING_RATE);
         i++) {
        mcmc_draw_state(space, random, x);
        mcmc_state_to_point(space, x);
        if (space->is_simple || space_is_valid_point(space, x)) {
            return;
        }
    }
    mcmc_sample_point(space, random, x);
}

// Enforces bounds, grids, conditions and mixtures, but not the input constraints.
static void repair_domains(const Space *space, double *x) {
    for (size_t i = 0; i < space->variable_count; i++) {
        bool is_inactive = space->has_conditions && isnan(x[i]);
        x[i] = is_inactive ? NAN : variable_snap(&space->domains[i], x[i]);
    }
    space_apply_conditions(space, x);
    for (size_t i = 0; i < space->mixture_count; i++) {
        mixture_repair(&space->mixtures[i], space->domains, x);
    }
    space_apply_conditions(space, x);
}

// A point exactly on a constraint's boundary may print as just beyond it, so continuous variables
// move to the interior.
static void move_off_boundary(const Space *space, double *x) {
    double *interior = space->workspace + (WORKSPACE_POINT_COUNT - 1) * space->variable_count;
    memcpy(interior, x, space->variable_count * sizeof *x);
    if (projection_move_point(space, PROJECT_CONTINUOUS, interior) &&
        space_is_valid_point(space, interior)) {
        memcpy(x, interior, space->variable_count * sizeof *x);
    }
}

bool space_repair(const Space *space, double *x) {
    // Rounding to the grids may violate a constraint again. The continuous variables then
    // compensate.
    static const Projection attempts[] = {PROJECT_ALL, PROJECT_CONTINUOUS, PROJECT_WITH_MARGIN,
                                          PROJECT_CONTINUOUS};
    if (space->candidates) {
        return candidates_snap_point(space, (NearestQuery){}, x);
    }
    repair_domains(space, x);
    if (space->has_equalities) {
        EqualityOptions options = {.max_branches = REPAIR_BRANCH_COUNT};
        return equality_project_point(space, options, x) || space_is_valid_point(space, x);
    }
    bool is_valid = space->is_simple || space_is_valid_point(space, x);
    for (size_t i = 0; i < COUNT_OF(attempts) && !is_valid; i++) {
        if (projection_move_point(space, attempts[i], x)) {
            repair_domains(space, x);
            is_valid = space_is_valid_point(space, x);
        }
    }
    if (is_valid && space->constraint_count) {
        move_off_boundary(space, x);
    }
    return is_valid;
}
