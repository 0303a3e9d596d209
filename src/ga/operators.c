#include "ga/operators.h"

#include "ga/crossover.h"
#include "ga/mixture_operators.h"

#include <math.h>

// After this many offspring that cannot be repaired, a random point is used.
constexpr size_t MAX_REPAIR_ATTEMPTS = 10;

size_t ga_select_parent(const GaOperators *operators, size_t parent_count, Random *random) {
    if (operators->selection == SELECTION_RANK) {
        // The lower of two distinct indices up to `parent_count` is i with weight parent_count - i.
        size_t a = random_index(random, parent_count + 1), b = random_index(random, parent_count);
        return min_size(a, b + (b >= a));
    }
    size_t count =
        operators->selection == SELECTION_TRUNCATION ? (parent_count + 1) / 2 : parent_count;
    size_t index = random_index(random, count);
    for (size_t i = 1;
         operators->selection == SELECTION_TOURNAMENT && i < operators->tournament_size; i++) {
        index = min_size(index, random_index(random, count));
    }
    return index;
}

static bool needs_mixture_operators(const Mixture *mixture) {
    return mixture && !mixture_is_simple(mixture);
}

// Inactive variables and the unused components of such a mixture are not mutated.
static bool is_active(const Space *space, size_t v, const double *x) {
    return !isnan(x[v]) && !(x[v] == 0 && needs_mixture_operators(space->mixture_by_variable[v]));
}

static void make_child(const GaOperators *operators, const Space *space, const double *parent_a,
                       const double *parent_b, Random *random, double *child) {
    size_t active_count = space->variable_count;
    for (size_t i = 0; i < space->variable_count && (!space->is_simple || space->has_conditions);
         i++) {
        active_count -= !is_active(space, i, parent_a);
    }
    for (size_t i = 0; i < space->mixture_count; i++) {
        if (needs_mixture_operators(&space->mixtures[i])) {
            ga_crossover_mixture(space, &space->mixtures[i], parent_a, parent_b, random, child);
        }
    }
    CrossoverDraw draw = ga_draw_crossover(operators, space->variable_count, random);
    // By default one gene mutates on average, and at least one where there is nothing to cross.
    double default_rate = 1 / (double)max_size(active_count, 2);
    size_t forced_gene = parent_b == parent_a ? random_index(random, active_count) : SIZE_MAX;
    for (size_t i = 0, gene = 0; i < space->variable_count; i++) {
        const Mixture *mixture = space->mixture_by_variable[i];
        if (!needs_mixture_operators(mixture)) {
            child[i] = ga_cross_gene(operators, &draw, &space->domains[i], i, parent_a[i],
                                     parent_b[i], random);
        }
        if (!is_active(space, i, parent_a)) {
            continue;
        }
        double rate = operators->by_type[space->domains[i].type].mutation_rate;
        bool is_forced = gene++ == forced_gene && isnan(rate);
        if (!is_forced && random_uniform(random) >= (isnan(rate) ? default_rate : rate)) {
            continue;
        }
        if (needs_mixture_operators(mixture)) {
            ga_mutate_mixture(space, mixture, fabs(ga_draw_multiscale_step(random)), random, child);
        } else {
            child[i] = ga_mutate_gene(operators, &space->domains[i], child[i], random);
        }
    }
}

void ga_create_offspring(const GaOperators *operators, const Space *space, const double *parents,
                         size_t parent_count, Random *random, double *child) {
    for (size_t attempt = 0; attempt < MAX_REPAIR_ATTEMPTS; attempt++) {
        const double *parent_a =
            &parents[ga_select_parent(operators, parent_count, random) * space->variable_count];
        const double *parent_b =
            &parents[ga_select_parent(operators, parent_count, random) * space->variable_count];
        parent_b = random_uniform(random) < operators->crossover_rate ? parent_b : parent_a;
        make_child(operators, space, parent_a, parent_b, random, child);
        if (space_repair(space, child)) {
            return;
        }
    }
    space_sample(space, random, child);
}
