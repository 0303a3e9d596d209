// Crossover and mutation for a sparse or mixed-step mixture, which a change of one gene would
// violate.
#pragma once

#include "space/space.h"

// Writes the mixture's components of `child`.
void ga_crossover_mixture(const Space *space, const Mixture *mixture, const double *parent_a,
                          const double *parent_b, Random *random, double *child);

// Transfers about `fraction` of the total between two components, or swaps a used one for an
// unused.
void ga_mutate_mixture(const Space *space, const Mixture *mixture, double fraction, Random *random,
                       double *x);
