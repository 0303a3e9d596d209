#include "ga/mutation.h"

#include "ga/permutation_operators.h"

// A mutation's step size is log-uniform between these fractions of the range, so it needs no
// tuning: some steps suit every stage of the search.
constexpr double MIN_MUTATION_STEP = 0.003;
constexpr double MAX_MUTATION_STEP = 0.5;

double ga_draw_multiscale_step(Random *random) {
    double size = MIN_MUTATION_STEP *
                  exp(log(MAX_MUTATION_STEP / MIN_MUTATION_STEP) * random_uniform(random));
    return size * random_normal(random);
}

double ga_step_level(const Variable *variable, double value, bool up, Random *random) {
    size_t level = variable_find_level(variable, value);
    size_t level_count = variable->level_count;
    if (level_count <= 1) {
        return value;
    }
    if (variable->item_count) {
        return ga_mutate_permutation(PERMUTATION_MUTATION_MIXED, variable->item_count, value,
                                     random);
    }
    if (variable->type == GASURR_CATEGORICAL) {
        return (double)((level + 1 + random_index(random, level_count - 1)) % level_count);
    }
    return variable_get_level_value(
        variable, level == 0 || (up && level + 1 < level_count) ? level + 1 : level - 1);
}

static double draw_step(const GaOperators *operators, Mutation mutation, Random *random) {
    if (mutation == MUTATION_GAUSSIAN) {
        return operators->mutation_sd * random_normal(random);
    }
    if (mutation == MUTATION_POLYNOMIAL) { // Deb and Goyal's
        double u = random_uniform(random);
        return copysign(1 - pow(2 * fmin(u, 1 - u), 1 / (operators->polynomial_index + 1)),
                        u - 0.5);
    }
    return ga_draw_multiscale_step(random);
}

double ga_mutate_gene(const GaOperators *operators, const Variable *variable, double value,
                      Random *random) {
    if (variable->item_count && variable->level_count > 1) {
        return ga_mutate_permutation(operators->permutation_mutation, variable->item_count, value,
                                     random);
    }
    Mutation mutation = operators->by_type[variable->type].mutation;
    if (mutation == MUTATION_UNIFORM) {
        return variable_sample(variable, random_uniform(random));
    }
    if (variable->level_count == 1 || variable->type == GASURR_CATEGORICAL) {
        return ga_step_level(variable, value, true, random);
    }
    if (mutation == MUTATION_CREEP) {
        return ga_step_level(variable, value, random_bits(random) & 1, random);
    }
    double step = draw_step(operators, mutation, random);
    double moved = variable_from_unit(variable, variable_to_unit(variable, value) + step);
    // On a grid a mutation moves at least one level.
    return moved != value ? moved : ga_step_level(variable, value, step > 0, random);
}
