// Metropolis chains whose stationary distribution is uniform over the feasible set. A chain's state
// has a value for every variable, active or not; mcmc_state_to_point() converts it to a point.
#pragma once

#include "space/space.h"

constexpr size_t CHAIN_COUNT = 200;

// Draws a state that ignores the input constraints.
void mcmc_draw_state(const Space *space, Random *random, double *state);

// Applies the conditions, and redistributes the amounts of inactive components.
void mcmc_state_to_point(const Space *space, double *x);

// 0 for a feasible state, else the sum of its squared violations.
double mcmc_compute_violation(const Space *space, const double *state);

// The number of steps after which a state is roughly independent of its start.
size_t mcmc_get_step_count(const Space *space);

// Takes that many steps, rejecting any state whose violation exceeds `threshold`.
void mcmc_advance_chain(const Space *space, double threshold, Random *random, double *state);

// A valid point, by advancing a copy of one of the space's chains.
void mcmc_sample_point(const Space *space, Random *random, double *x);
