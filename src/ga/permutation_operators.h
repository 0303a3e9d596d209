// Crossover and mutation of permutation genes. They take and return codes.
#pragma once

#include "base/random.h"
#include "ga/options.h"

double ga_cross_permutations(PermutationCrossover crossover, size_t item_count, double a, double b,
                             Random *random);

// The result differs from `code`. It needs at least two items.
double ga_mutate_permutation(PermutationMutation mutation, size_t item_count, double code,
                             Random *random);
