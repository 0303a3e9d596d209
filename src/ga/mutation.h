// Mutation of single genes.
#pragma once

#include "base/random.h"
#include "ga/options.h"
#include "space/variable.h"

double ga_mutate_gene(const GaOperators *operators, const Variable *variable, double value,
                      Random *random);

// The step of `multiscale` mutation, as a signed fraction of the range.
double ga_draw_multiscale_step(Random *random);

// The smallest change of a gene: another label, or one level up or down where there is one.
double ga_step_level(const Variable *variable, double value, bool up, Random *random);
