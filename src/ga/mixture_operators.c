#include "ga/mixture_operators.h"

#include <math.h>

constexpr double SWAP_RATE = 0.35;

// Half the offspring copy the composition of `parent_a`. The others blend the components that both
// parents use, and take each other component from either.
void ga_crossover_mixture(const Space *space, const Mixture *mixture, const double *parent_a,
                          const double *parent_b, Random *random, double *child) {
    bool copies_parent = random_bits(random) & 1;
    double blend = 1.5 * random_uniform(random) - 0.25;
    for (size_t i = 0; i < mixture->component_count; i++) {
        size_t component = mixture->components[i];
        double a = zero_if_absent(parent_a[component]), b = zero_if_absent(parent_b[component]);
        double amount = a;
        if (!copies_parent && a != b) {
            amount = a != 0 && b != 0 ? a + blend * (b - a) : random_bits(random) & 1 ? a : b;
        }
        child[component] = amount == 0 ? fmax(space->domains[component].min, 0)
                                       : variable_snap(&space->domains[component], amount);
    }
    mixture_repair(mixture, space->domains, child);
}

static void transfer_amount(const Space *space, size_t from, size_t to, double amount, double *x) {
    x[from] = variable_snap(&space->domains[from], x[from] - amount);
    x[to] = variable_snap(&space->domains[to], x[to] + amount);
}

void ga_mutate_mixture(const Space *space, const Mixture *mixture, double fraction, Random *random,
                       double *x) {
    size_t from = mixture_pick_component(mixture, x, true, SIZE_MAX, random);
    size_t used = mixture_pick_component(mixture, x, true, from, random);
    size_t unused = mixture_pick_component(mixture, x, false, SIZE_MAX, random);
    if (from == SIZE_MAX || (used == SIZE_MAX && unused == SIZE_MAX)) {
        return;
    }
    bool activates = used == SIZE_MAX || (unused != SIZE_MAX && random_uniform(random) < SWAP_RATE);
    size_t to = activates ? unused : used;
    double step = fmax(space->domains[from].step, space->domains[to].step);
    double amount = fmax(fraction * fabs(mixture->total), activates ? mixture->min_nonzero[to] : 0);
    amount = step > 0 ? ceil(amount / step - 1e-9) * step : amount;
    bool swaps = activates &&
                 (mixture_count_used(mixture, x) >= mixture->max_used || random_bits(random) & 1);
    if (swaps || x[from] - amount < mixture->min_nonzero[from] * (1 - 1e-9)) {
        amount = x[from] - space->domains[from].min;
    }
    transfer_amount(space, from, to, amount, x);
}
