// Random streams. A stream is a plain value: no allocation, no shared state.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

// Independent streams for different pairs, such as a study's seed and a trial's number.
Random random_create_stream(uint64_t seed, uint64_t stream);

// Scrambles 64 bits one to one (SplitMix64's finaliser); also the basis of our hashes.
static inline uint64_t mix_bits(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_bits(Random *random) {
    return mix_bits(random->state += 0x9e3779b97f4a7c15);
}

// In [0, 1).
static inline double random_uniform(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

// In 0 .. count - 1.
static inline size_t random_index(Random *random, size_t count) {
    return (size_t)(random_uniform(random) * (double)count);
}

double random_normal(Random *random);

// Fills `order` with 0 .. count - 1, shuffled.
void random_permutation(Random *random, size_t count, size_t *order);
