// Crossover of single genes.
#pragma once

#include "base/random.h"
#include "ga/options.h"
#include "space/variable.h"

// What all the genes of one child share.
typedef struct {
    size_t one_point_cut;         // the genes from this index on come from the second parent
    size_t first_cut, second_cut; // of two-point crossover: so do those between them
    double weight;                // of the second parent in arithmetic crossover
} CrossoverDraw;

// Draws only for the operators that are in use.
CrossoverDraw ga_draw_crossover(const GaOperators *operators, size_t gene_count, Random *random);

// The child's gene at `index`, from the parents' values `a` and `b`.
double ga_cross_gene(const GaOperators *operators, const CrossoverDraw *draw,
                     const Variable *variable, size_t index, double a, double b, Random *random);
