// Which operators the GA uses, and the options that choose them.
#pragma once

#include "base/options.h"

// Each enumeration is in the order of its option's words.
typedef enum {
    SELECTION_TOURNAMENT,
    SELECTION_RANK,
    SELECTION_TRUNCATION,
    SELECTION_UNIFORM
} Selection;

typedef enum {
    CROSSOVER_UNIFORM,
    CROSSOVER_ONE_POINT,
    CROSSOVER_TWO_POINT,
    CROSSOVER_SBX, // from here on they need ordered values
    CROSSOVER_BLEND,
    CROSSOVER_ARITHMETIC,
} Crossover;

// A categorical gene takes any but MUTATION_UNIFORM as a flip to another label.
typedef enum {
    MUTATION_UNIFORM,
    MUTATION_MULTISCALE,
    MUTATION_GAUSSIAN,
    MUTATION_POLYNOMIAL,
    MUTATION_CREEP
} Mutation;

typedef enum {
    PERMUTATION_CROSSOVER_ORDER,
    PERMUTATION_CROSSOVER_LINEAR_ORDER
} PermutationCrossover;

typedef enum {
    PERMUTATION_MUTATION_INVERSION,
    PERMUTATION_MUTATION_INSERTION,
    PERMUTATION_MUTATION_SWAP,
    PERMUTATION_MUTATION_MIXED, // one of the others at random
} PermutationMutation;

// The operators of one type of variable.
typedef struct {
    Crossover crossover;
    Mutation mutation;
    double mutation_rate; // of each gene; NAN for one gene of a child on average
} GeneOperators;

typedef struct {
    Selection selection;
    size_t tournament_size;
    double crossover_rate; // of each child
    double sbx_index, blend_alpha, polynomial_index, mutation_sd;
    GeneOperators by_type[GASURR_PERMUTATION + 1]; // of a permutation, only the rate
    PermutationCrossover permutation_crossover;
    PermutationMutation permutation_mutation;
} GaOperators;

extern const OptionSpec GA_OPTIONS[];

// `options` were validated against GA_OPTIONS. nullptr gives the defaults.
GaOperators ga_read_operators(const Options *options);
