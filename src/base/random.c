#include "base/random.h"

#include <gsl/gsl_randist.h>

static unsigned long next_word(void *state) {
    return random_bits(state) >> 32;
}

static double next_uniform(void *state) {
    return random_uniform(state);
}

// Lets GSL's distributions draw from our streams. GSL's own generators take only 32 bits of seed,
// and abort when their allocation fails.
static const gsl_rng_type SPLITMIX = {
    .name = "splitmix64",
    .max = UINT32_MAX,
    .size = sizeof(Random),
    .get = next_word,
    .get_double = next_uniform,
};

Random random_create_stream(uint64_t seed, uint64_t stream) {
    Random random = {seed};
    return (Random){mix_bits(random_bits(&random) + mix_bits(stream))};
}

double random_normal(Random *random) {
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&SPLITMIX, random}, 1);
}

void random_permutation(Random *random, size_t count, size_t *order) {
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
    }
    if (count > 1) {
        gsl_ran_shuffle(&(gsl_rng){&SPLITMIX, random}, order, count, sizeof *order);
    }
}
