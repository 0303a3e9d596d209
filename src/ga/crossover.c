#include "ga/crossover.h"

#include "ga/permutation_operators.h"

static bool uses_crossover(const GaOperators *operators, Crossover crossover) {
    bool is_used = false;
    for (size_t i = 0; i < COUNT_OF(operators->by_type); i++) {
        is_used |= operators->by_type[i].crossover == crossover;
    }
    return is_used;
}

CrossoverDraw ga_draw_crossover(const GaOperators *operators, size_t gene_count, Random *random) {
    CrossoverDraw draw = {};
    if (uses_crossover(operators, CROSSOVER_ONE_POINT)) {
        draw.one_point_cut = 1 + random_index(random, gene_count - 1);
    }
    if (uses_crossover(operators, CROSSOVER_TWO_POINT)) {
        size_t a = 1 + random_index(random, gene_count - 1);
        size_t b = gene_count < 3 ? gene_count : 1 + random_index(random, gene_count - 2);
        b += b >= a;
        draw.first_cut = min_size(a, b);
        draw.second_cut = max_size(a, b);
    }
    if (uses_crossover(operators, CROSSOVER_ARITHMETIC)) {
        draw.weight = random_uniform(random);
    }
    return draw;
}

// Deb and Agrawal's simulated binary crossover, on the unit scale.
static double cross_sbx(double index, double from, double to, Random *random) {
    double u = random_uniform(random);
    double base = u <= 0.5 ? 2 * u : 1 / (2 - 2 * u);
    double spread =
        index == 3 ? sqrt(sqrt(base)) : pow(base, 1 / (index + 1)); // the default is faster
    double side = random_bits(random) & 1 ? 1 : -1;
    return (from + to + side * spread * (to - from)) / 2;
}

double ga_cross_gene(const GaOperators *operators, const CrossoverDraw *draw,
                     const Variable *variable, size_t index, double a, double b, Random *random) {
    if (isnan(a) || isnan(b)) { // the child may need a gene that a parent lacks
        return isnan(a) && isnan(b) ? variable_sample(variable, random_uniform(random))
                                    : fmax(a, b);
    }
    if (variable->item_count && a != b) {
        return ga_cross_permutations(operators->permutation_crossover, variable->item_count, a, b,
                                     random);
    }
    Crossover crossover = operators->by_type[variable->type].crossover;
    if (a == b || (crossover == CROSSOVER_SBX && random_bits(random) & 1)) {
        return a;
    }
    if (crossover == CROSSOVER_UNIFORM) {
        return random_bits(random) & 1 ? a : b;
    }
    if (crossover == CROSSOVER_ONE_POINT) {
        return index < draw->one_point_cut ? a : b;
    }
    if (crossover == CROSSOVER_TWO_POINT) {
        return index < draw->first_cut || index >= draw->second_cut ? a : b;
    }
    double from = variable_to_unit(variable, a), to = variable_to_unit(variable, b);
    if (crossover == CROSSOVER_SBX) {
        return variable_from_unit(variable, cross_sbx(operators->sbx_index, from, to, random));
    }
    double alpha = operators->blend_alpha;
    double weight = crossover == CROSSOVER_BLEND ? (1 + 2 * alpha) * random_uniform(random) - alpha
                                                 : draw->weight;
    return variable_from_unit(variable, from + weight * (to - from));
}
