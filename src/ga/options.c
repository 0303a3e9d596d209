#include "ga/options.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

#define UNORDERED_CROSSOVERS "uniform", "one_point", "two_point"
#define CROSSOVERS UNORDERED_CROSSOVERS, "sbx", "blend", "arithmetic"
#define CONTINUOUS_MUTATIONS "uniform", "multiscale", "gaussian", "polynomial"
#define MUTATIONS CONTINUOUS_MUTATIONS, "creep"

// The options of one type of variable have no default: they override the general ones.
const OptionSpec GA_OPTIONS[] = {
    {"selection", .words = {"tournament", "rank", "truncation", "uniform"},
     .default_value = "tournament"},
    {"tournament_size", OPTION_INTEGER, .min = 1, .max = 10'000, .default_value = "2",
     .condition = {"selection", "tournament"}},
    {"crossover", .words = {CROSSOVERS}, .default_value = "sbx"},
    {"crossover_rate", OPTION_REAL, .max = 1, .default_value = "0.9"},
    {"mutation", .words = {CONTINUOUS_MUTATIONS}, .default_value = "multiscale"},
    {"mutation_rate", OPTION_REAL, .max = 1},
    {"sbx_index", OPTION_REAL, .max = 1000},
    {"blend_alpha", OPTION_REAL, .max = 10},
    {"polynomial_index", OPTION_REAL, .max = 1000},
    {"mutation_sd", OPTION_REAL, .min = 1e-9, .max = 1},
    {"real_crossover", .words = {CROSSOVERS}},
    {"real_mutation", .words = {CONTINUOUS_MUTATIONS}},
    {"real_mutation_rate", OPTION_REAL, .max = 1},
    {"integer_crossover", .words = {CROSSOVERS}},
    {"integer_mutation", .words = {MUTATIONS}},
    {"integer_mutation_rate", OPTION_REAL, .max = 1},
    {"ordinal_crossover", .words = {CROSSOVERS}},
    {"ordinal_mutation", .words = {MUTATIONS}},
    {"ordinal_mutation_rate", OPTION_REAL, .max = 1},
    {"categorical_crossover", .words = {UNORDERED_CROSSOVERS}},
    {"categorical_mutation", .words = {"uniform", "flip"}},
    {"categorical_mutation_rate", OPTION_REAL, .max = 1},
    {"permutation_crossover", .words = {"order", "linear_order"}},
    {"permutation_mutation", .words = {"inversion", "insertion", "swap", "mixed"}},
    {"permutation_mutation_rate", OPTION_REAL, .max = 1},
    {},
};

// For a word option, the index of its value among its words.
static double read_option(const Options *options, const char *name, double fallback) {
    const OptionSpec *spec = GA_OPTIONS;
    while (strcmp(spec->name, name) != 0) {
        spec++;
    }
    const char *text = options_get_text(options, name);
    text = text ? text : spec->default_value;
    for (size_t i = 0; text && spec->words[i]; i++) {
        if (strcmp(spec->words[i], text) == 0) {
            return (double)i;
        }
    }
    double value;
    return text && number_parse(text, &value) ? value : fallback;
}

#define READ_GENE_OPERATORS(prefix, fallback)                                                      \
    (GeneOperators) {                                                                              \
        (Crossover) read_option(options, prefix "crossover", (fallback).crossover),                \
            (Mutation)read_option(options, prefix "mutation", (fallback).mutation),                \
            read_option(options, prefix "mutation_rate", (fallback).mutation_rate)                 \
    }

GaOperators ga_read_operators(const Options *options) {
    GeneOperators general = READ_GENE_OPERATORS("", (GeneOperators){.mutation_rate = NAN});
    GeneOperators unordered = {general.crossover < CROSSOVER_SBX ? general.crossover
                                                                 : CROSSOVER_UNIFORM,
                               MUTATION_MULTISCALE, general.mutation_rate};
    return (GaOperators){
        .selection = (Selection)read_option(options, "selection", 0),
        .tournament_size = (size_t)read_option(options, "tournament_size", 0),
        .crossover_rate = read_option(options, "crossover_rate", 0),
        .sbx_index = read_option(options, "sbx_index", 3),
        .blend_alpha = read_option(options, "blend_alpha", 0.5),
        .polynomial_index = read_option(options, "polynomial_index", 20),
        .mutation_sd = read_option(options, "mutation_sd", 0.1),
        .by_type = {[GASURR_REAL] = READ_GENE_OPERATORS("real_", general),
                    [GASURR_INTEGER] = READ_GENE_OPERATORS("integer_", general),
                    [GASURR_ORDINAL] = READ_GENE_OPERATORS("ordinal_", general),
                    [GASURR_CATEGORICAL] = READ_GENE_OPERATORS("categorical_", unordered),
                    [GASURR_PERMUTATION] = {.mutation_rate =
                                                read_option(options, "permutation_mutation_rate",
                                                            general.mutation_rate)}},
        .permutation_crossover = (PermutationCrossover)read_option(options, "permutation_crossover",
                                                                   PERMUTATION_CROSSOVER_ORDER),
        .permutation_mutation = (PermutationMutation)read_option(options, "permutation_mutation",
                                                                 PERMUTATION_MUTATION_MIXED),
    };
}
