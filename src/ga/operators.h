// Breeds one child: selection, then crossover and mutation of each gene.
#pragma once

#include "ga/mutation.h"
#include "space/space.h"

// The index of a parent among `parent_count` that are sorted best first.
size_t ga_select_parent(const GaOperators *operators, size_t parent_count, Random *random);

// Makes one valid child from `parent_count` parents, sorted best first. It may equal one of them.
void ga_create_offspring(const GaOperators *operators, const Space *space, const double *parents,
                         size_t parent_count, Random *random, double *child);
