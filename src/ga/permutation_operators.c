#include "ga/permutation_operators.h"

#include "base/number.h"
#include "space/permutation.h"

// The child keeps a segment of `a`, and has the other items in the order of `b`. Order crossover
// reads and fills cyclically from the end of the segment, and the linear variant from the start.
double ga_cross_permutations(PermutationCrossover crossover, size_t item_count, double a, double b,
                             Random *random) {
    Permutation child = permutation_decode(item_count, a);
    Permutation donor = permutation_decode(item_count, b);
    size_t cut_a = random_index(random, item_count), cut_b = random_index(random, item_count);
    size_t first = min_size(cut_a, cut_b), end = max_size(cut_a, cut_b) + 1;
    bool is_kept[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = first; i < end; i++) {
        is_kept[child.items[i]] = true;
    }
    size_t start = crossover == PERMUTATION_CROSSOVER_ORDER ? end : 0;
    for (size_t i = 0, position = start; i < item_count; i++) {
        uint8_t item = donor.items[(start + i) % item_count];
        if (!is_kept[item]) {
            position = position == first ? end : position;
            child.items[position++ % item_count] = item;
        }
    }
    return permutation_encode(&child);
}

static void swap_items(uint8_t *items, size_t a, size_t b) {
    uint8_t item = items[a];
    items[a] = items[b];
    items[b] = item;
}

double ga_mutate_permutation(PermutationMutation mutation, size_t item_count, double code,
                             Random *random) {
    Permutation permutation = permutation_decode(item_count, code);
    size_t from = random_index(random, item_count), to = random_index(random, item_count - 1);
    to += to >= from;
    if (mutation == PERMUTATION_MUTATION_MIXED) {
        mutation = (PermutationMutation)random_index(random, PERMUTATION_MUTATION_MIXED);
    }
    if (mutation == PERMUTATION_MUTATION_INVERSION) {
        for (size_t low = min_size(from, to), high = max_size(from, to); low < high;) {
            swap_items(permutation.items, low++, high--);
        }
    } else if (mutation == PERMUTATION_MUTATION_INSERTION) {
        while (from != to) {
            size_t next = from < to ? from + 1 : from - 1;
            swap_items(permutation.items, from, next);
            from = next;
        }
    } else {
        swap_items(permutation.items, from, to);
    }
    return permutation_encode(&permutation);
}
